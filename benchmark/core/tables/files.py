"""From the bytes of a file, in any format, to its sheets of numbered rows."""

import csv
import io
import re
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from benchmark.core.errors import UserError
from benchmark.core.tables.cells import as_text
from benchmark.core.tables.header import NumberedRow
from benchmark.core.tables.json_rows import FENCE, Flatten, json_rows
from benchmark.core.tables.limits import (
    MAX_BYTES,
    MAX_SHEETS,
    check_shape,
    check_size,
    check_unpacked,
)
from benchmark.core.tables.mapping import TableMapping
from benchmark.core.tables.parquet import parquet_rows
from benchmark.core.text import encoding_of

Source = str | Path | bytes | Callable[[], bytes]
"""A path, the bytes of a file, or a function that fetches them."""

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r"\s*+(?:```\w*+\s*+)?(?:\{\s*[\"}]|\[\s*[{\]])")
_SAMPLE = 1 << 17

csv.field_size_limit(2**31 - 1)


class NamedSource(NamedTuple):
    """A file, with what messages call it."""

    source: Source
    name: str


class RawSheet(NamedTuple):
    """A format that names its columns, as JSON does, gives their names as row 0."""

    rows: Iterable[NumberedRow]
    title: str = ""
    is_hidden: bool = False
    encoding: str = ""


def read_bytes(source: Source, name: str) -> bytes:
    if isinstance(source, str | Path):
        try:
            with Path(source).open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except (OSError, ValueError) as error:
            raise UserError(f"Cannot read {name}: {getattr(error, 'strerror', error)}.") from None
    else:
        content = source if isinstance(source, bytes) else source()
    check_size(len(content), name)
    return content


def raw_sheets(
    content: bytes, name: str, mapping: TableMapping, flatten: Flatten | None
) -> list[RawSheet]:
    """The format is told from the content. `flatten` turns a JSON object into its rows."""
    if content.startswith(_WORKBOOKS):
        return _workbook(content, name)
    if content.startswith(b"PAR1\x15"):
        return [RawSheet(parquet_rows(content, name))]
    encoding = mapping.encoding or encoding_of(content)
    return [
        RawSheet(_text_rows(content, name, encoding, mapping.separator, flatten), encoding=encoding)
    ]


def _workbook(content: bytes, name: str) -> list[RawSheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def rows(title: str) -> Iterator[NumberedRow]:
        try:
            sheet = book.get_sheet_by_name(title)
        except CalamineError as error:
            raise _unreadable(name, error) from None
        check_shape(sheet.height, sheet.width, len(content), name)
        characters = 0
        for number, values in enumerate(sheet.iter_rows() if sheet.height else (), 1):
            cells = list(map(as_text, values))
            check_unpacked(characters := characters + sum(map(len, cells)), len(content), name)
            yield number, cells

    try:
        if content.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            check_unpacked(sum(part.file_size for part in parts), len(content), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise _unreadable(name, error) from None
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if len(sheets) > MAX_SHEETS:
        raise UserError(f"{name} has more than the limit of {MAX_SHEETS} sheets.")
    return [
        RawSheet(rows(each.name), each.name, each.visible != SheetVisibleEnum.Visible)
        for each in sheets
    ]


def _unreadable(name: str, error: Exception) -> UserError:
    cause = " ".join(str(error).split())[:100]
    return UserError(f"{name} is not a readable workbook ({cause}). Save it again as xlsx or CSV.")


def _text_rows(
    content: bytes, name: str, encoding: str, separator: str, flatten: Flatten | None
) -> Iterator[NumberedRow]:
    text = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    try:
        sample = text.read(_SAMPLE)
        text.seek(0)
        if _JSON_START.match(sample) or name.lower().endswith((".json", ".jsonl", ".ndjson")):
            yield from json_rows(text, name, flatten)
        else:
            yield from _delimited_rows(text, sample, name, separator)
    except UnicodeError:
        raise UserError(
            f"{name} is not text in the encoding {encoding}. Save it as UTF-8, or name its "
            "encoding.",
            field="encoding",
            hint="Use --encoding NAME.",
        ) from None


def _delimited_rows(text: IO[str], sample: str, name: str, separator: str) -> Iterator[NumberedRow]:
    """Only tables with tabs are written without quoting, and no spreadsheet writes an escape."""
    import clevercsv  # slow to import

    # Quoted cells hold code and Markdown's tables, so only the signs before them are on offer.
    first, _, rest = sample.lstrip().partition("\n")
    plain, _, quoted = rest.partition('"')
    head = first + (plain + quoted.partition("\n")[0]).replace("|", "")
    in_both = [each for each in ",;\t|" if each in first and each in rest.partition("\n")[0]]
    candidates = separator or in_both or [each for each in ",;\t|" if each in head] or ","
    dialect = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=list(candidates))
    separator = (dialect and dialect.delimiter) or candidates[0]
    has_quotes = not dialect or dialect.quotechar == '"' or '"' not in sample
    is_bare = separator == "\t" and not (has_quotes and _is_well_quoted(sample))
    quoting: Any = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
    reader = csv.reader(
        text, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if len(cells) != 1 or not FENCE.fullmatch(cells[0]):
                yield number, cells
    except csv.Error:
        raise UserError(
            f"{name}, row {number + 1}: a quotation mark is not closed, or text follows it. "
            'Put the whole cell in quotes, and write each " inside it as "".'
        ) from None


def _is_well_quoted(sample: str) -> bool:
    """Of a table with tabs. A sample that was cut off may end inside a cell."""
    lines = io.StringIO(sample, newline="").readlines()
    reader = csv.reader(lines, delimiter="\t", skipinitialspace=True, strict=True)
    try:
        deque(reader, maxlen=0)
    except csv.Error:
        return len(sample) == _SAMPLE and reader.line_num == len(lines)
    return True
