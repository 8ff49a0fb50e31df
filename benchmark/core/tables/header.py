"""Finding the header of a table, and naming its columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

Spellings = Mapping[str, Sequence[str]]
NumberedRow = tuple[int, list[str]]

SEARCHED_ROWS = 50


def column_key(header: str) -> str:
    """`Rater kind`, `raterKind` and `RATER-KIND` are all `rater_kind`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", header))
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def match_columns(headers: Sequence[str], known: Spellings) -> dict[int, str]:
    """The known name of each header that has one. A name beats its spellings, which go in order."""
    keys = [column_key(header[:80]).replace("_", "") for header in headers]
    choices = [(name, name) for name in known]
    choices += [(name, spelling) for name, spellings in known.items() for spelling in spellings]
    found: dict[int, str] = {}
    for name, spelling in choices:
        key = column_key(spelling).replace("_", "")
        if name not in found.values() and key in keys:
            found.setdefault(keys.index(key), name)
    return found


def find_header(rows: Sequence[NumberedRow], known: Spellings) -> int:
    """The index of the first well-filled row among those that name the most known columns."""
    matches = [len(match_columns(cells, known)) for _, cells in rows]
    filled = {
        index: sum(bool(cell.strip()) for cell in cells)
        for index, (_, cells) in enumerate(rows)
        if matches[index] == max(matches)
    }
    widest = max(filled.values())
    return next(
        index for index, count in filled.items() if count >= max(widest - 1, min(widest, 2))
    )


def fit(rows: Sequence[NumberedRow], known: Spellings) -> tuple[int, int]:
    """How much `rows` look like the table wanted: its known columns, then rows of its width."""
    if not rows:
        return (-1, 0)
    header = rows[find_header(rows, known)][1]
    regular = sum(len(cells) == len(header) for _, cells in rows) if len(header) > 1 else 0
    return len(match_columns(header, known)), regular
