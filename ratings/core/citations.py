"""Turning "Analyst C" in a response into a button that opens what that analyst said."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from html import escape

_TAG = re.compile(r"(<[^>]*>)")
_AND = r"(?:,? and |,? or |, |/| &amp; )"


def link_citations(html: str, names: tuple[str, ...]) -> str:
    """`html` is sanitised already. The n-th name opens the element `reference-n`."""
    if not names:
        return html
    link = _linker(names)
    return "".join(part if part.startswith("<") else link(part) for part in _TAG.split(html))


def split_title(names: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """("Analyst A", "Analyst B") is the title "Analyst" and the labels A and B."""
    titles = {name.rpartition(" ")[0] for name in names}
    if len(titles) != 1:
        return "", names
    return titles.pop(), tuple(name.rpartition(" ")[2] for name in names)


@lru_cache(maxsize=64)
def _linker(names: tuple[str, ...]) -> Callable[[str], str]:
    title, labels = split_title(tuple(escape(name, quote=False) for name in names))
    label, any_case = _either(labels), f"(?i:{re.escape(title)})"
    member = re.compile(rf"\b(?:{any_case} )?({label})\b" if title else rf"\b({label})\b")
    link_members = partial(member.sub, lambda match: _button(match[0], match[1], labels))
    if not title:
        return link_members
    # A label counts only after its title, alone or in a list: "Analysts A, C and F".
    cited = re.compile(rf"\b{any_case}s? {label}\b(?:{_AND}{label}\b)*")
    return partial(cited.sub, lambda match: link_members(match[0]))


def _either(words: tuple[str, ...]) -> str:
    return f"(?:{'|'.join(re.escape(word) for word in sorted(words, key=len, reverse=True))})"


def _button(text: str, name: str, names: tuple[str, ...]) -> str:
    target = f"reference-{names.index(name) + 1}"
    return f'<button type="button" class="cite" popovertarget="{target}">{text}</button>'
