"""Figures on the pages of audits and versions."""

from collections.abc import Callable
from typing import Any

from django import template
from django.utils.html import format_html

from benchmark.claims import wording

register = template.Library()


def _with_small_interval(word: Callable[[Any], str]) -> Callable[[Any], str]:
    def show(figure: Any) -> str:
        value, _, interval = word(None if figure == "" else figure).partition(" (")
        if not interval:
            return value
        return format_html('{} <span class="interval">{}</span>', value, interval.removesuffix(")"))

    return show


for _word in (wording.percent, wording.points, wording.coefficient, wording.rank, wording.places):
    register.filter(_word.__name__, _with_small_interval(_word))
