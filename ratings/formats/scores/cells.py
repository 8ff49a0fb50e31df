"""Columns of a DataFrame as text."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.tables.cells import as_text, clean
from benchmark.core.tables.names import name_key


def text_of(cells: pd.Series) -> pd.Categorical:
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # a frame's cells may be lists
        codes, distinct = pd.factorize(cells.map(as_text, na_action="ignore"))
    texts = [
        value.strip() if isinstance(value, str) else clean(as_text(value)) for value in distinct
    ]
    # A missing cell has the code -1, which picks the empty text at the end.
    merged, names = pd.factorize(np.array([*texts, ""], dtype=object), sort=True)
    return pd.Categorical.from_codes(merged.astype(np.int32)[codes], pd.Index(names, dtype=object))


def rewritten(cells: pd.Categorical, rewrite: Callable[[str], str]) -> pd.Categorical:
    texts = np.array([rewrite(text) for text in cells.categories], dtype=object)
    return text_of(pd.Series(texts[cells.codes], dtype=object))


def all_alike(text: str, rows: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(rows, np.int8), pd.Index([text], dtype=object))


def some(names: list[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:12]) or "none"
    return shown if len(names) <= 12 else f"{shown} and {len(names) - 12} more"


def refuse_near_twins(
    cells: pd.Series, file: str, column: str, *, keep_capitals: bool = False
) -> None:
    """A slip such as "Fluency" for "fluency" would silently split the ratings in two."""
    seen: dict[str, str] = {}
    for text in cells.unique():
        plain = name_key(text, keep_capitals=keep_capitals)
        plain = plain if column in ("item", "cluster") else plain.rstrip(".")
        if seen.setdefault(plain, text) != text:
            first = seen[plain]
            # A terminal or a page shows two spaces as one.
            unseen = ", but for its spaces" if text.split() == first.split() else ""
            raise UserError(
                f"{file}, row {(cells == text).idxmax()}: the {column} {text[:80]!r} is "
                f"{first[:80]!r} in row {(cells == first).idxmax()}{unseen}. Spell it one way, "
                "or rename one."
            )
