"""CSV that a spreadsheet opens without running any cell as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

# Text that already starts with apostrophes gets one more, so that `unescape` is exact.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"-\d+(?:\.\d+)?")
_FLUSH_AT = 1 << 16

Record = Sequence[object] | Mapping[str, object]


def escape(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def csv_chunks(columns: Sequence[str], rows: Iterable[Record]) -> Iterator[str]:
    """The table as pieces of text, for streaming. A row is a sequence, or a mapping by column."""
    buffer = io.StringIO()
    plain = csv.writer(buffer, lineterminator="\n")
    # Before Python 3.13, `csv` does not quote a bare carriage return unless it ends lines.
    quoted = csv.writer(buffer, lineterminator="\n", quoting=csv.QUOTE_ALL)
    plain.writerow(map(escape, columns))
    for row in rows:
        cells = [_cell(v) for v in (map(row.get, columns) if isinstance(row, Mapping) else row)]
        (quoted if "\r" in "".join(cells) else plain).writerow(cells)
        if buffer.tell() > _FLUSH_AT:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def csv_text(columns: Sequence[str], rows: Iterable[Record]) -> str:
    return "".join(csv_chunks(columns, rows))


def _cell(value: object) -> str:
    if isinstance(value, str):
        return escape(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
