"""Estimates and measures, as the benchmark's pages show them."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from benchmark.core.jackknife import Estimate
from benchmark.llm.estimates import money
from benchmark.templatetags.medley import score100

register = template.Library()
register.filter("money", money)


@register.filter
def with_interval(estimate: Estimate) -> SafeString:
    """0-100, with the interval beneath. Where something is missing, its title says why."""
    if estimate.low is None:
        return format_html(
            '<span title="{}">{}</span>', estimate.reason or "", score100(estimate.value)
        )
    ends = (score100(x) for x in (estimate.value, estimate.low, estimate.high))
    return format_html('{} <span class="interval">{} to {}</span>', *ends)


@register.filter
def as_words(key: str) -> str:
    return key.replace("_", " ")


@register.filter
def signed100(shift: float) -> str:
    return f"{100 * shift:+.0f}".replace("-", "\N{MINUS SIGN}")
