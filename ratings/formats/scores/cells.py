"""Cells as pandas holds them, and what the cells of a column say that it holds."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.jackknife import Indices
from benchmark.core.rubric.answers import says_not_applicable
from benchmark.core.tables.cells import as_text, clean, parse_number
from benchmark.core.tables.sheets import Column
from ratings.formats.scores.declared import DeclaredScales

_AMOUNT = re.compile(r"\d[\d.,]*+[- ]?([^\W\d]+?)s?")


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


def categories_of(cells: Column) -> pd.Categorical:
    return text_of(pd.Series(cells.texts, dtype=object))[np.asarray(cells.codes)]


def rewritten(cells: pd.Categorical, rewrite: Callable[[str], str]) -> pd.Categorical:
    texts = pd.Series([rewrite(text) for text in cells.categories], dtype=object)
    return text_of(texts)[cells.codes]


def all_alike(text: str, rows: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(rows, np.int8), pd.Index([text], dtype=object))


def group_numbers(rows: pd.DataFrame, columns: Sequence[str]) -> Indices:
    """Alike for rows that are alike in these columns. `groupby` takes four times the memory."""
    keys = [np.asarray(getattr(rows[each].array, "codes", rows[each])) for each in columns]
    order, numbers = np.lexsort(keys), np.zeros(len(rows), np.intp)
    is_new = np.logical_or.reduce([np.diff(key[order]) != 0 for key in keys])
    numbers[order[1:]] = np.cumsum(is_new)
    return numbers


def refuse(
    rows: pd.DataFrame, faulty: Any, problem: str, field: str = "", hint: str = "", **given: object
) -> None:
    """`problem` is filled in from the first faulty row. `field` is the mapping's way on."""
    faulty = np.asarray(faulty)
    if faulty.any():
        row = rows.iloc[faulty.argmax()]
        cells = {column: str(cell)[:60] for column, cell in row.items()}
        more = f" The fault occurs {faulty.sum():,} times." if faulty.sum() > 1 else ""
        message = f"{row['place']}, row {row.name}: {problem.format_map(cells | given)}{more}"
        raise UserError(message, field=field, hint=hint)


def share_on_the_scale(cells: Column, scales: DeclaredScales) -> float:
    """Of the cells that say something. Amounts such as 1B and 3B are no named levels."""
    said = [text for text in cells.said if not says_not_applicable(text)]
    held = {text for text in said if len(text) < 200 and scales.holds(text)}
    units = {found and found[1] for found in map(_AMOUNT.fullmatch, held)}
    is_labelled = any(scale.labels for scale in scales.all)
    if not held or (len(held) > 1 and len(units) == 1 and None not in units and not is_labelled):
        return 0.0
    uses = Counter(cells)
    return sum(uses[text] for text in held) / sum(uses[text] for text in said)


def is_near_the_scale(cells: Column, scales: DeclaredScales) -> bool:
    """As scores are that were given on another scale, or that have a code for a gap."""
    numbers = [parse_number(text.partition("/")[0]) for text in cells.said]
    if not numbers or any(scale.labels for scale in scales.all):
        return False
    read = (each for each in numbers if each is not None)
    near = [n for n in read if any(abs(n - s.low) <= 2.5 * s.span for s in scales.all)]
    return len(numbers) - len(near) <= min(1, len(near) - 1)
