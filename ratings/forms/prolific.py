"""The form that makes a study's draft on Prolific."""

from decimal import Decimal

from django import forms


class ProlificDraftForm(forms.Form):
    reward = forms.DecimalField(
        min_value=Decimal("0.01"),
        max_digits=7,
        decimal_places=2,
        help_text="For each participant, in the currency of your Prolific account.",
    )
    minutes = forms.IntegerField(
        min_value=1, max_value=10_000, help_text="The time that one participant needs."
    )
