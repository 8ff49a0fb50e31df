"""Sheets of cells, each with its header found, as a mapping chooses them."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import PurePath

from benchmark.core.errors import UserError
from benchmark.core.json_text import storable
from benchmark.core.progress import in_step
from benchmark.core.tables.cells import clean, is_missing
from benchmark.core.tables.files import NamedSource, RawSheet, raw_sheets, read_bytes
from benchmark.core.tables.header import (
    SEARCHED_ROWS,
    NumberedRow,
    Spellings,
    column_key,
    find_header,
    titles_of,
)
from benchmark.core.tables.json_rows import Flatten
from benchmark.core.tables.limits import MAX_SHEETS, check_shape
from benchmark.core.tables.mapping import FILE, ROW, SHEET, TableMapping
from benchmark.core.tables.names import name_key
from benchmark.core.wording import counted, quoted

_BATCH = 2000


@dataclass(frozen=True)
class Column:
    """Cells, of which each distinct one is held once. Most cells of a long table repeat."""

    texts: list[str]
    codes: "array[int]"

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        seen: dict[str, int] = {}
        codes = _extended(array("B"), seen, cells)
        return cls(list(seen), codes)

    def __iter__(self) -> Iterator[str]:
        return map(self.texts.__getitem__, self.codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, place: int) -> str:
        return self.texts[self.codes[place]]

    @cached_property
    def said(self) -> list[str]:
        """The distinct cells that say something."""
        return [text for text in self.texts if not is_missing(text)]

    @property
    def has_repeats(self) -> bool:
        return len(self.texts) < len(self.codes)

    def rewritten(self, rewrite: Callable[[str], str]) -> "Column":
        new = Column.of(map(rewrite, self.texts))
        if not new.has_repeats:
            return Column(new.texts, self.codes)
        return Column(new.texts, array(new.codes.typecode, map(new.codes.__getitem__, self.codes)))


@dataclass(frozen=True)
class Row:
    """`row["item"]` is the cell's text: empty if the cell is, or if there is no such column."""

    file: str
    number: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, problem: str, *, field: str = "", hint: str = "") -> UserError:
        return UserError(f"{self.file}, row {self.number}: {problem}", field=field, hint=hint)


@dataclass(frozen=True)
class Sheet:
    """`columns` are by header. Rows have the `numbers` that a spreadsheet shows."""

    file: str
    columns: Mapping[str, Column]
    numbers: Sequence[int]
    title: str = ""
    """Empty if it is its file's only sheet."""
    encoding: str = ""
    above: Sequence[NumberedRow] = ()
    """The rows above the header."""
    tool: str = ""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Those that follow from the `tool` that wrote it."""
    left_out: tuple[str, ...] = ()
    """A sentence for each kind of row that is gone."""
    rows_left_out: int = 0
    has_a_given_header: bool = False
    header_ends_at: int = 1
    """`@row` counts as if that were row 1, so that sheets with other titles above still match."""

    @classmethod
    def of(cls, file: str, headers: Sequence[str], rows: Iterable[NumberedRow]) -> "Sheet":
        """Each row must have a cell for each header."""
        numbers, stream = array("q"), iter(rows)
        codes = [array("B") for _ in headers]
        distinct: list[dict[str, int]] = [{} for _ in headers]
        while batch := list(islice(stream, _BATCH)):
            numbers.extend(number for number, _ in batch)
            by_column = zip(*(cells for _, cells in batch), strict=True)
            codes = [_extended(*each) for each in zip(codes, distinct, by_column, strict=True)]
        columns = map(Column, map(list, distinct), codes)
        return cls(file, dict(zip(headers, columns, strict=True)), numbers)

    @property
    def name(self) -> str:
        return f"{self.file}, sheet {self.title!r}" if self.title else self.file

    @cached_property
    def by_key(self) -> dict[str, str]:
        return {column_key(header): header for header in reversed(list(self.columns))}

    def column(self, header: str) -> Column:
        """One of its own, or one that stands for a place."""
        if header in self.columns:
            return self.columns[header]
        if header == ROW:
            return Column.of(str(each - self.header_ends_at + 1) for each in self.numbers)
        stem = PurePath(self.file).stem
        name = {SHEET: self.title or stem, FILE: stem}[header]
        return Column([name], array("i", [0]) * len(self.numbers))

    def rows(self, names: Mapping[str, str]) -> Iterator[Row]:
        """With the cells of these columns, each under the name that its header is given."""
        for number, *cells in zip(self.numbers, *map(self.column, names), strict=True):
            yield Row(self.name, number, dict(zip(names.values(), cells, strict=True)))

    def without(self, is_dropped: Iterable[bool], reason: str) -> "Sheet":
        """Without some rows, which it counts if there is a `reason`, such as "as rejected"."""
        kept = [place for place, dropped in enumerate(is_dropped) if not dropped]
        if not (lost := len(self.numbers) - len(kept)):
            return self
        said = [f"{counted(lost, 'row')} of {self.name}, {reason}"] if reason else []
        return replace(
            self,
            columns={h: Column.of(map(c.__getitem__, kept)) for h, c in self.columns.items()},
            numbers=[self.numbers[place] for place in kept],
            left_out=(*self.left_out, *said),
            rows_left_out=self.rows_left_out + lost * bool(reason),
        )


def _extended(codes: "array[int]", seen: dict[str, int], cells: Iterable[str]) -> "array[int]":
    """With the codes of these cells, each in as few bytes as will do."""
    more = [seen.setdefault(cell, len(seen)) for cell in cells]
    if len(seen) > 256**codes.itemsize:
        codes = array("H" if len(seen) <= 256**2 else "i", codes)
    codes.extend(more)
    return codes


def open_sheets(
    files: Sequence[NamedSource],
    mapping: TableMapping,
    known: Spellings,
    flatten: Flatten | None = None,
) -> tuple[list[Sheet], list[str]]:
    """The sheets that have rows, and why each other is left out. `known` helps to find headers."""
    sheets, left_out, titles = [], [], []
    for source, given_name in files:
        content = read_bytes(source, name := storable(given_name))
        raws = raw_sheets(content, name, mapping, flatten)
        titles += [raw.title for raw in raws if raw.title]
        for raw in raws:
            called = f"the sheet {raw.title!r} of {name}"
            if reason := _why_not(raw, mapping):
                left_out.append(f"{called}, which {reason}")
            elif (sheet := _sheet(raw, name, len(content), mapping, known)).numbers:
                sheets.append(replace(sheet, title=raw.title if len(raws) > 1 else ""))
            elif len(raws) == 1:
                raise UserError(
                    f"{name} {'has column names but no rows' if sheet.columns else 'is empty'}."
                )
            elif sheet.columns:
                left_out.append(f"{called}, which has no rows")
    _check_the_choice(len(sheets), titles, mapping)
    return sheets, left_out


def _why_not(raw: RawSheet, mapping: TableMapping) -> str:
    if not mapping.sheets:
        return "is hidden" if raw.is_hidden else ""
    is_chosen = not raw.title or name_key(raw.title) in map(name_key, mapping.sheets)
    return "" if is_chosen else "was not chosen"


def _check_the_choice(count: int, titles: Sequence[str], mapping: TableMapping) -> None:
    found = f"The sheets are {quoted(titles)}."
    for title in mapping.sheets:
        if name_key(title) not in map(name_key, titles):
            raise UserError(f"There is no sheet {title!r}. {found}", field="sheets")
    if not count:
        raise UserError(
            f"No sheet that shows has rows. {found}",
            field="sheets",
            hint="Choose one with --sheet.",
        )
    if count > MAX_SHEETS:
        raise UserError(f"There are more than the limit of {MAX_SHEETS} files and sheets.")


def _sheet(raw: RawSheet, name: str, size: int, mapping: TableMapping, known: Spellings) -> Sheet:
    rows = (row for row in in_step("Reading the table", raw.rows) if any(map(str.strip, row[1])))
    if not (top := list(islice(rows, SEARCHED_ROWS))):
        return Sheet(name, {}, [])
    start, end = _header_among(top, mapping.header_rows, known)
    header = [cells for _, cells in top[start:end]]
    # A workbook's cells stay under their columns, whether or not those have titles.
    width = max(_width(cells) for cells in header or [cells for _, cells in top])
    width = len(top[0][1]) if raw.title else max(width, min(len(header[-1]) if header else 0, 100))
    check_shape(0, width, size, name)
    titles = titles_of(header, width)
    sheet = Sheet.of(name, titles, _body(chain(top[end:], rows), width, size, name))
    columns = {
        title: cells.rewritten(clean)
        for at, (title, cells) in enumerate(sheet.columns.items(), 1)
        if title != f"column_{at}" or any(cells.texts)
    }
    called = f"{name}, sheet {raw.title!r}" if raw.title else name
    above = [f"{counted(start, 'row')} above the header of {called}"] if start else []
    sheet = replace(
        sheet, columns=columns, encoding=raw.encoding, above=top[:start], left_out=tuple(above)
    )
    if header and top[0][0]:
        sheet = replace(
            sheet,
            header_ends_at=top[start:end][-1][0],
            has_a_given_header=bool(mapping.header_rows),
        )
    return _without_repeated_headers(sheet)


def _header_among(
    top: Sequence[NumberedRow], header_rows: str, known: Spellings
) -> tuple[int, int]:
    """Where the header starts and ends among the first rows."""
    if top[0][0] == 0:
        return 0, 1
    if not header_rows:
        return (found := find_header(top, known)), found + 1
    first, _, last = header_rows.partition("-")
    if not last:
        return 0, int(first)
    inside = [at for at, (number, _) in enumerate(top) if int(first) <= number <= int(last)]
    if not inside:
        raise UserError(
            f"The header must be among the first {SEARCHED_ROWS} rows that are not empty, and "
            f"rows {header_rows} are not.",
            field="header_rows",
        )
    return inside[0], inside[-1] + 1


def _width(cells: Sequence[str]) -> int:
    """A spreadsheet may write every empty cell up to its last column."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _body(rows: Iterable[NumberedRow], width: int, size: int, name: str) -> Iterator[NumberedRow]:
    for count, (number, cells) in enumerate(rows, 1):
        check_shape(count, width, size, name)
        if len(cells) > width and _width(cells) > width:
            raise UserError(
                f"{name}, row {number}: there are {_width(cells)} cells under {width} column "
                "names. A cell that holds the separator needs quotes around it. If the header or "
                "the separator is another, say which.",
                field="header_rows",
                hint="Use --header-rows or --separator.",
            )
        yield number, cells if len(cells) == width else (cells + [""] * width)[:width]


def _without_repeated_headers(sheet: Sheet) -> Sheet:
    """Files that were joined end to end repeat theirs."""
    if not all(header in cells.texts for header, cells in sheet.columns.items()):
        return sheet
    headers, rows = tuple(sheet.columns), zip(*sheet.columns.values(), strict=True)
    return sheet.without((cells == headers for cells in rows), "as the header again")
