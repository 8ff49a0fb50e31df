"""Markdown from models and people, as HTML that is safe to put in a page."""

import re
from html import escape

import nh3
from markdown_it import MarkdownIt

# Raw HTML stays text. So do links and images: a model's address must not lead a rater anywhere.
_TEXT = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_TEXT.disable(["link", "image", "autolink", "reference"])
_WITH_LINKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")

_TAGS = {
    *("p", "br", "hr", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li", "a"),
    *("h4", "table", "thead", "tbody", "tr", "th", "td"),
}
# One line with nothing that Markdown acts on. Most of a rating page is such text, and parsing it
# would be most of the page's cost.
_INERT = r"[^\x00-\x1f*_`~\\&\[\xa0]|(?<=[A-Za-z0-9])_(?=[A-Za-z0-9])"
_PLAIN = re.compile(rf"[A-Za-z](?:{_INERT})*(?<!\s)")


def to_html(text: str, *, links: bool = False) -> str:
    """Render and sanitise. `links` is for a researcher's own words, such as a consent text."""
    if not links and _PLAIN.fullmatch(text):
        return f"<p>{escape(text, quote=False)}</p>\n"
    parser = _WITH_LINKS if links else _TEXT
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h4"  # below every heading of our own pages
    html = parser.renderer.render(tokens, parser.options, {})
    return nh3.clean(html, tags=_TAGS, attributes={"a": {"href"}, "ol": {"start"}})
