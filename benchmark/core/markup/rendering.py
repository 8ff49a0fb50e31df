"""Rendering a text block by block. A block that would lose content is shown as it was written."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

import nh3
from markdown_it.token import Token

from benchmark.core.markup import formulas
from benchmark.core.markup.dialect import ASTERISK, PARSER, PARSER_WITH_LINKS

MAX_RENDERED_CHARACTERS = 200_000
MAX_GROWTH = 40  # characters of HTML for each of the text
_TAGS = {
    *("p", "br", "hr", "em", "strong", "code", "pre", "ul", "ol", "li", "a", "div", "span", "h4"),
    *("table", "thead", "tbody", "tr", "th", "td"),
    *formulas.TAGS,
}
_ATTRIBUTES = {"*": {"dir", "class", "tabindex", *formulas.ATTRIBUTES}, "a": {"href"}}
_CLEANER = nh3.Cleaner(tags=_TAGS, attributes=_ATTRIBUTES)
_COLUMN_GAP = re.compile(r"\S {3,}+\S[^\n]*+")
# One line with nothing that Markdown acts on. Most of a rating page is such text, and parsing it
# would be most of the page's cost.
_PLAIN = re.compile(r"[A-Za-z][^\x00-\x1f*`$\\\xa0\u0590-\u08ff]*+(?<!\s)")


def as_written(text: str) -> str:
    """Every character, in its place. Each line runs in its own direction."""
    return f'<div class="written" dir="auto">{escape(text, quote=False)}</div>\n' if text else ""


def to_html(text: str, *, links: bool = False) -> str:
    """Render and sanitise. `links` is for a researcher's own words, such as a consent text."""
    if not links and _PLAIN.fullmatch(text):
        return f'<p dir="auto">{escape(text, quote=False)}</p>\n'
    if len(text) > MAX_RENDERED_CHARACTERS:
        return as_written(text)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    parser, lines = PARSER_WITH_LINKS if links else PARSER, text.split("\n")
    html = []
    for start, end, tokens in _blocks(parser.parse(text), len(lines)):
        source = "\n".join(lines[start:end])
        if tokens and tokens[0].type.endswith("list_open") and source.lstrip("\n")[0] in " \t":
            tokens[0].meta["is_indented"] = True
        rendered = parser.renderer.render(tokens, parser.options, {})
        rendered = rendered.replace(ASTERISK, "") if links else rendered
        in_proportion = len(rendered) <= MAX_GROWTH * len(source) + 1000
        whole = links or not _lost(source, tokens, lines)
        html.append(rendered if in_proportion and whole else as_written(source.strip("\n")))
    return _CLEANER.clean("".join(html))


def _blocks(tokens: Sequence[Token], lines: int) -> Iterator[tuple[int, int, Sequence[Token]]]:
    """The outermost blocks. Each runs to the start of the next, so that every line is in one."""
    firsts = [i for i, token in enumerate(tokens) if token.level == 0 and token.nesting >= 0]
    starts = [0, *((tokens[first].map or [0])[0] for first in firsts[1:])]
    bounds = zip(starts, [*starts[1:], lines], firsts or [0], [*firsts[1:], None], strict=True)
    for start, end, first, following in bounds:
        yield start, end, tokens[first:following]


def _lost(source: str, tokens: Sequence[Token], lines: Sequence[str]) -> bool:
    """Whether the source has a character that is neither shown nor a mark that was acted on."""
    if _is_laid_out_with_spaces(source, tokens):
        return True
    if (accounted_for := "".join(_accounted_for(tokens, lines))).split() == source.split():
        return False
    kept = Counter(accounted_for)
    if any(token.type == "table_open" for token in tokens):
        kept["|"] = len(source)
    return any(not character.isspace() for character in Counter(source) - kept)


def _is_laid_out_with_spaces(source: str, tokens: Sequence[Token]) -> bool:
    is_a_paragraph = tokens and tokens[0].type == "paragraph_open"
    return bool(is_a_paragraph and len(_COLUMN_GAP.findall(source)) > 1 and "$" not in source)


def _accounted_for(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[str]:
    for token in tokens:
        if token.children is not None:
            yield from _accounted_for(token.children, lines)
        elif token.type == "table_open" and token.map:
            yield lines[token.map[0] + 1]  # the row of dashes
        elif token.type in ("fence", "hr") and token.map:
            closing = re.sub(r"[^`~*-]", "", lines[token.map[1] - 1])
            yield token.markup + token.info + token.content + closing
        elif token.type == "code_inline":
            yield token.markup + token.content + token.markup
        elif token.nesting == 0 or token.type in ("heading_open", "list_item_open"):
            yield token.markup + token.info + token.content
        elif token.tag in ("em", "strong"):
            yield token.markup
