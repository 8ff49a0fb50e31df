"""Striking systems' names from the texts that raters read."""

import re
from collections.abc import Iterable

HIDDEN = "[name hidden]"

# Names that are also everyday words. Striking them would damage the texts that are rated.
_EVERYDAY = frozenset({
    "after", "answer", "assistant", "base", "baseline", "before", "best", "big", "candidate",
    "chosen", "context", "control", "current", "default", "dependency", "draft", "expert", "fast",
    "final", "first", "full", "gold", "good", "bad", "human", "large", "lead", "left", "long",
    "machine", "medium", "mine", "model", "new", "no", "none", "old", "one", "original", "other",
    "ours", "plain", "random", "reference", "rejected", "response", "right", "second", "short",
    "simple", "small", "system", "template", "test", "treatment", "two", "with", "without",
})  # fmt: skip
# What the models of some makers call themselves, whatever the table calls them.
_SELF_NAMES = {
    "gpt": ("ChatGPT", "OpenAI"),
    "claude": ("Claude", "Anthropic"),
    "gemini": ("Gemini", "Google DeepMind"),
    "gemma": ("Gemma", "Google DeepMind"),
    "llama": ("Llama", "Meta AI"),
    "mistral": ("Mistral AI", "Mistral"),
    "qwen": ("Qwen", "Alibaba Cloud"),
    "deepseek": ("DeepSeek",),
    "grok": ("Grok", "xAI"),
}


def telling_names(systems: Iterable[str], *, hide: Iterable[str], keep: Iterable[str]) -> list[str]:
    """The words that would give a system away, longest first."""
    names = set()
    for system in systems:
        names |= {name for name in (system, system.rpartition("/")[2]) if _is_telling(name)}
        names |= {n for stem, own in _SELF_NAMES.items() if stem in system.casefold() for n in own}
    kept = {name.casefold() for name in keep}
    names = {name for name in names | set(hide) if _parts(name) and name.casefold() not in kept}
    return sorted(names, key=lambda name: (-len(name), name))


class Striker:
    """Replaces names however they are capitalised or hyphenated, and counts how often."""

    def __init__(self, names: Iterable[str]) -> None:
        spellings = "|".join(map(_spellings, names)) or "(?!)"
        self._pattern = re.compile(rf"(?<![^\W_])(?:{spellings})(?![^\W_])", re.IGNORECASE)
        self.count = 0

    def strike(self, text: str) -> str:
        text, count = self._pattern.subn(HIDDEN, text)
        self.count += count
        return text


def _parts(name: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", name)


def _spellings(name: str) -> str:
    """`no_context` is struck only as it is written, since "no context" is an ordinary phrase."""
    if _is_everyday(name):
        return re.escape(name)
    return r"[-_ ./:]?".join(map(re.escape, _parts(name)))


def _is_everyday(name: str) -> bool:
    return all(p.isdigit() or len(p) == 1 or p.casefold() in _EVERYDAY for p in _parts(name))


def _is_telling(name: str) -> bool:
    is_compound = len(_parts(name)) > 1 and " " not in name and any(map(str.isalpha, name))
    return is_compound or not _is_everyday(name)
