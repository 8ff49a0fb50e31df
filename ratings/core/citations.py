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


@lru_cache(maxsize=64)
def _linker(names: tuple[str, ...]) -> Callable[[str], str]:
    names = tuple(escape(name, quote=False) for name in names)
    titles, _, labels = zip(*(name.rpartition(" ") for name in names), strict=True)
    if len(set(titles)) > 1 or not titles[0]:
        return partial(
            re.compile(rf"\b{_either(names)}\b").sub, lambda m: _button(m[0], m[0], names)
        )
    # Names such as "Analyst A" are also cited in lists: "Analysts A, C and F".
    title, label = f"(?i:{re.escape(titles[0])})", _either(labels)
    cited = re.compile(rf"\b{title}s? {label}\b(?:{_AND}{label}\b)*")
    member = re.compile(rf"\b(?:{title} )?({label})\b")
    link_members = partial(member.sub, lambda m: _button(m[0], m[1], labels))
    return partial(cited.sub, lambda match: link_members(match[0]))


def _either(words: tuple[str, ...]) -> str:
    return f"(?:{'|'.join(re.escape(word) for word in sorted(words, key=len, reverse=True))})"


def _button(text: str, name: str, names: tuple[str, ...]) -> str:
    target = f"reference-{names.index(name) + 1}"
    return f'<button type="button" class="cite" popovertarget="{target}">{text}</button>'
