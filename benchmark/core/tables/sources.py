"""The numbered rows of each file format, with the header somewhere near the top."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from benchmark.core.errors import UserError
from benchmark.core.tables.cells import as_text
from benchmark.core.tables.header import (
    SEARCHED_ROWS,
    NumberedRow,
    Spellings,
    column_key,
    find_header,
    fit,
)

Flatten = Callable[[dict[str, Any]], Iterable[dict[str, Any]]]

MAX_UNPACKED_BYTES = 1_000_000_000
_SEPARATORS = ",;\t|"
_SAMPLE = 1 << 18
_FENCE = re.compile(r"\s*```\w*\s*")

csv.field_size_limit(2**31 - 1)


def delimited_rows(text: IO[str], name: str, known: Spellings) -> Iterator[NumberedRow]:
    sample = text.read(_SAMPLE)
    text.seek(0)
    separator = max(_SEPARATORS, key=lambda each: fit(_sample_rows(sample, each), known))
    number = 0
    try:
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            if len(cells) != 1 or not _FENCE.fullmatch(cells[0]):
                yield number, cells
    except csv.Error:
        raise UserError(
            f"{name}, row {number + 1}: a quotation mark is not closed, or text follows it. "
            'Put the whole cell in quotes, and write each " inside it as "".'
        ) from None


def _sample_rows(sample: str, separator: str) -> list[NumberedRow]:
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    return first_rows(enumerate(reader, 1))


def first_rows(rows: Iterable[NumberedRow]) -> list[NumberedRow]:
    """The first rows that are not empty."""
    return list(islice((row for row in rows if "".join(row[1]).strip()), SEARCHED_ROWS))


def workbook_rows(file: IO[bytes], name: str, known: Spellings) -> Iterator[NumberedRow]:
    """The rows of the sheet that looks most like the table wanted."""
    import openpyxl  # slow to import

    try:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
            raise UserError(f"{name} unpacks to more than 1 GB. Save the table as CSV.")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        yield from _sheet_rows(_best_sheet(book.worksheets, name, known))
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError):
        raise UserError(
            f"{name} is not a readable xlsx workbook. Save it as xlsx or CSV."
        ) from None


def _sheet_rows(sheet: Any) -> Iterator[NumberedRow]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        yield number, [as_text(cell) for cell in cells]


def _best_sheet(sheets: list[Any], name: str, known: Spellings) -> Any:
    tops = {sheet: first_rows(_sheet_rows(sheet)) for sheet in sheets}
    best = max(sheets, key=lambda sheet: fit(tops[sheet], known)[0])
    headers = {sheet: top[find_header(top, known)][1] for sheet, top in tops.items() if top}
    twins = [sheet.title for sheet, header in headers.items() if header == headers.get(best)]
    if len(twins) > 1:
        raise UserError(
            f"{name}: the sheets {twins[0]!r} and {twins[1]!r} have the same columns. "
            "Put all rows on one sheet, or remove the sheet that should not be read."
        )
    return best


def json_rows(text: IO[str], name: str, flatten: Flatten | None) -> Iterator[NumberedRow]:
    """A header of every key, then a row for each object. Reads the file twice to hold little."""

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        text.seek(0)
        for number, record in _json_values(text, name):
            if not isinstance(record, dict):
                raise UserError(f"{name}, row {number}: expected an object with named fields.")
            for flat in flatten(record) if flatten else [record]:
                yield number, flat

    keys = {key: column_key(key) for key in dict.fromkeys(k for _, r in records() for k in r)}
    headers = {key: spelling for spelling, key in reversed(keys.items())}
    order = list(dict.fromkeys(keys.values()))
    yield 0, [headers[key] for key in order]
    for number, record in records():
        cells = {keys[key]: value for key, value in record.items()}
        yield number, [as_text(cells.get(key)) for key in order]


def _json_values(text: IO[str], name: str) -> Iterator[tuple[int, Any]]:
    is_list = text.read(4096).lstrip().startswith("[")
    text.seek(0)
    number = 0
    try:
        if is_list:
            yield from enumerate(json.load(text, strict=False), 1)
            return
        for number, line in enumerate(text, 1):
            if line.strip() and not _FENCE.fullmatch(line):
                yield number, json.loads(line.strip().removesuffix(","), strict=False)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{name}, line {number or error.lineno}: this is not valid JSON ({error.msg}). "
            "Give one object a line, or one list of objects."
        ) from None
    except (RecursionError, ValueError) as error:
        raise UserError(f"{name} cannot be read as JSON: {error}.") from None
