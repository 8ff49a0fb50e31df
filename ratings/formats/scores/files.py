"""From a file, or any stream of rows, to a DataFrame of text."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import PurePath

import numpy as np
import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.progress import in_step
from benchmark.core.tables import NamedSource, Source, Table, read_sheets, read_table
from benchmark.core.tables.header import Spellings
from ratings.formats.scores.cells import refuse_near_twins
from ratings.formats.scores.exports import flatten
from ratings.formats.scores.layout import SPELLINGS
from ratings.formats.scores.limits import MAX_TABLES
from ratings.formats.spellings import IN_VOTE_TABLES

_BATCH = 5000
_KNOWN = IN_VOTE_TABLES | SPELLINGS


def read_ratings(source: Source, *, name: str | None = None) -> pd.DataFrame:
    """Read a file of ratings, long or wide, for `analyse`.

    Parameters
    ----------
    source
        A path, or the bytes of a file.
    name
        What messages call the file. By default, the path's last part.

    Returns
    -------
    pandas.DataFrame
        The cells as text. The index holds the file's row numbers.

    Examples
    --------
    >>> read_ratings(b"item;ann;ben\\na1;4;5\\n").to_dict("records")
    [{'item': 'a1', 'ann': '4', 'ben': '5'}]
    """
    table = read_table(source, name=name, columns=_KNOWN, flatten=flatten)
    frame = _frame_from(table)
    for column, header in zip(table.columns, frame.columns, strict=True):
        if column in ("criterion", "rater", "system"):
            refuse_near_twins(frame[header], table.name, column)
    return frame


def read_several(files: Sequence[NamedSource], known: Spellings = _KNOWN) -> list[pd.DataFrame]:
    """A frame for each file, or for each of a workbook's sheets that have the same columns."""
    frames: list[pd.DataFrame] = []
    for source, name in files:
        sheets = read_sheets(source, name=name, columns=known, flatten=flatten)
        if len(frames) + len(sheets) > MAX_TABLES:
            raise UserError(f"There are more than the limit of {MAX_TABLES} files and sheets.")
        own = [_frame_from(table) for table in sheets.values()]
        for title, frame in zip(sheets, own, strict=True):
            frame.attrs["part"] = title or (PurePath(name).stem if len(files) > 1 else "")
        frames += own
    return frames


def _frame_from(table: Table) -> pd.DataFrame:
    columns = [
        header or column for column, header in zip(table.columns, table.headers, strict=True)
    ]
    frame = frame_of(columns, table.rows)
    frame.attrs = {"name": table.name}
    return frame


def frame_of(columns: Sequence[str], rows: Iterable[tuple[int, Sequence[object]]]) -> pd.DataFrame:
    """Numbered rows as categorical columns, which hold each distinct cell once.

    They count as a study's own, whose names are meant as they stand.
    """
    numbers = array("q")
    codes = [array("i") for _ in columns]
    distinct: list[dict[object, int]] = [{} for _ in columns]
    stream = in_step("Reading the ratings", rows)
    while batch := list(islice(stream, _BATCH)):
        numbers.extend(number for number, _ in batch)
        by_column = zip(*(cells for _, cells in batch), strict=True)
        for found, seen, cells in zip(codes, distinct, by_column, strict=True):
            found.extend([seen.setdefault("" if c is None else c, len(seen)) for c in cells])
    data = {
        column: pd.Categorical.from_codes(np.asarray(found), pd.Index(list(seen), dtype=object))
        for column, found, seen in zip(columns, codes, distinct, strict=True)
    }
    frame = pd.DataFrame(data, index=np.asarray(numbers))
    frame.attrs["is_ours"] = True
    return frame
