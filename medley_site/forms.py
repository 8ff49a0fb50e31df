from django import forms
from django.contrib.auth import forms as auth_forms


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "That user name and password do not match an account.",
    }


class EmailForm(forms.Form):
    email = forms.EmailField(label="E-mail address", max_length=254)


class OwnEmailForm(forms.Form):
    email = forms.EmailField(
        label="E-mail address",
        max_length=254,
        required=False,
        help_text="Used only to send you a link if you forget your password.",
    )


class InviteForm(forms.Form):
    username = forms.CharField(label="User name", max_length=150)
    email = forms.EmailField(label="E-mail address (optional)", max_length=254, required=False)
    administrator = forms.BooleanField(
        label="Administrator: manages every study and every account", required=False
    )
