from django import template
from django.utils.safestring import SafeString, mark_safe

from benchmark.core.markup import to_html
from benchmark.core.material import Context
from ratings.core.citations import link_citations

register = template.Library()


@register.filter
def citing(text: str, context: Context) -> SafeString:
    """Markdown in which the names of the context's references open them."""
    names = tuple(reference.name for reference in context.references)
    return mark_safe(link_citations(to_html(text), names))  # noqa: S308 - to_html sanitises


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "\N{EN DASH}"
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} hours"


@register.filter
def words(key: str) -> str:
    return str(key).replace("_", " ")
