from collections.abc import Mapping

from django import template

register = template.Library()


@register.filter
def image_of(images: Mapping[str, str], key: str) -> str:
    """A figure of the self-contained report, as an address that holds it."""
    return f"data:image/svg+xml;base64,{images[key]}"
