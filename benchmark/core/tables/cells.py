"""What one cell holds."""

import json
import re
import unicodedata

from benchmark.core.csv_export import unescape

_MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "-", "\N{EN DASH}", ".", "#n/a"})
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,2})?", re.IGNORECASE)


def is_missing(text: str) -> bool:
    """Whether a cell that should hold a number is empty, or says that there is none."""
    return text.lower() in _MISSING


def parse_number(text: str) -> float | None:
    """A score or another small number, so a comma is a decimal mark. None if it is no number."""
    plain = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").strip()
    return float(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else None


def clean(text: str) -> str:
    """A cell without surrounding space, NULs or a spreadsheet escape, its accents composed."""
    text = text.replace("\0", "").strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    return unescape(text) if text[:1] == "'" else text


def as_text(value: object) -> str:
    """A typed cell (xlsx or JSON) as the text that a CSV file would hold."""
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, dict | list | bool):
        value = json.dumps(value, ensure_ascii=False)
    # JSON can spell half of a surrogate pair, which nothing can store.
    return str(value).encode(errors="replace").decode()
