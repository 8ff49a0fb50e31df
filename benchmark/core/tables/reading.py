"""How a table was read: the mapping in force, what it gives, and what it leaves out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple, Self

from benchmark.core.errors import SettingError, UserError
from benchmark.core.tables.header import NumberedRow
from benchmark.core.tables.mapping import PLACES, TableMapping
from benchmark.core.tables.sheets import Sheet
from benchmark.core.wording import counted

UNUSED = "unused"
"""Every kind of table offers this role."""
UNDECIDED = ""
"""The role of a column that an `UnclearTable` asks about."""

USE_A_ROLE = "Use --role HEADER=ROLE. --dry-run lists the roles."
_SAMPLES, _SHOWN_ROWS, _SHOWN_LENGTH, _SHOWN_CELLS = 3, 5, 80, 3000


@dataclass(frozen=True)
class ColumnRole:
    """`header` is as the file has it. `detail` says more, as in "by ann, on accuracy"."""

    header: str
    role: str
    samples: tuple[str, ...] = ()
    detail: str = ""


@dataclass(frozen=True)
class Grid:
    """The first cells of a sheet, each cut to a short line."""

    name: str
    encoding: str
    size: int
    above: Sequence[NumberedRow]
    columns: Sequence[ColumnRole]
    rows: Sequence[NumberedRow]


@dataclass(frozen=True)
class Reading:
    """A count is None where it is not known yet, or where this kind of table has no such thing."""

    grids: tuple[Grid, ...] = ()
    offered: Mapping[str, str] = field(default_factory=dict)
    """The label of each role that a column can be given."""
    mapping: TableMapping = field(default_factory=TableMapping)
    """As it was given, with the pattern that was proposed."""
    recognised_as: str = ""
    """Such as "Inspect logs", or "a table with a column for each rater"."""
    cases: int | None = None
    responses: int | None = None
    raters: int | None = None
    questions: int | None = None
    left_out: tuple[str, ...] = ()
    """Each sheet, column and kind of row that is not used, with the reason."""
    rows_left_out: int = 0
    notes: tuple[str, ...] = ()

    @property
    def columns(self) -> list[ColumnRole]:
        """Of one that several sheets have, the one that is undecided or in use stands for all."""
        found: dict[str, ColumnRole] = {}
        for column in (each for grid in self.grids for each in grid.columns):
            earlier = found.get(column.header)
            if earlier is None or not column.role or earlier.role == UNUSED:
                found[column.header] = column
        return list(found.values())

    @property
    def counts(self) -> list[str]:
        """Such as ["20 cases", "1 rater"]."""
        numbers = (self.cases, self.responses, self.raters, self.questions)
        nouns = ("case", "response", "rater", "question")
        return [counted(n, noun) for n, noun in zip(numbers, nouns, strict=True) if n is not None]

    @property
    def saved_mapping(self) -> TableMapping:
        """With the role of each column that has the same one in every sheet."""
        roles: dict[str, set[str]] = {}
        for column in (each for grid in self.grids for each in grid.columns):
            roles.setdefault(column.header, set()).add(column.role)
        settled = {
            header: role
            for header, [role, *others] in roles.items()
            if role in self.offered
            and not others
            # So that next week's sheets are asked about, as this week's were.
            and (header not in PLACES or header in self.mapping.roles)
        }
        given = {
            header: role
            for header, role in self.mapping.roles.items()
            if header in self.mapping.inherited
        }
        return self.mapping.model_copy(update={"roles": given | settled})

    def adding(self, *, left_out: Iterable[str] = (), notes: Iterable[str] = ()) -> Self:
        return replace(self, left_out=(*self.left_out, *left_out), notes=(*self.notes, *notes))

    def as_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "grids": list(map(asdict, self.grids)),
            "columns": list(map(asdict, self.columns)),
            "mapping": self.saved_mapping.as_keys(),
        }

    def as_lines(self) -> list[str]:
        """For a terminal. Each role is spelt as `HEADER=ROLE` takes it."""
        lines = [f"Read as {self.recognised_as}."] if self.recognised_as else []
        for grid in self.grids:
            encoding = f", in {grid.encoding}" if grid.encoding else ""
            lines.append(f"{grid.name}: {counted(grid.size, 'row')}{encoding}.")
        for column in self.columns:
            detail = f" ({column.detail})" if column.detail else ""
            lines.append(f"  {column.header!r}: {column.role or '?'}{detail}")
        if self.offered:
            lines.append(f"The roles are {', '.join(self.offered)}.")
        if self.counts:
            lines.append(f"Found {', '.join(self.counts)}.")
        return [*lines, *(f"Left out: {each}." for each in self.left_out), *self.notes]


class UnclearTable(UserError):  # noqa: N818
    """A refusal that a mapping may answer. `field` names its key, and `columns` those in question.

    `reading` is as far as the reader came.
    """

    def __init__(
        self, message: str, *, columns: Sequence[str] = (), field: str = "roles", hint: str = ""
    ) -> None:
        super().__init__(message, field=field, hint=hint)
        self.columns, self.reading = columns, Reading()

    @classmethod
    def about(cls, sheet: Sheet, question: str, field: str, hint: str, *columns: str) -> Self:
        hint += " To leave a sheet out, name the others with --sheet." if sheet.title else ""
        return cls(f"{sheet.name}: {question}", columns=columns, field=field, hint=hint)


@contextmanager
def shown_with(reading: Reading) -> Iterator[None]:
    """A refusal from the block comes with the reading, so that a page can show both."""
    try:
        yield
    except SettingError as error:  # it keeps its type, by which a page names its own fields
        error.reading = reading  # type: ignore[attr-defined]
        raise
    except UserError as error:
        if isinstance(error, UnclearTable):
            unclear = error
        else:
            unclear = UnclearTable(str(error), field=error.field, hint=error.hint)
        if not unclear.reading.grids:
            grids = tuple(_asking_about(grid, unclear.columns) for grid in reading.grids)
            unclear.reading = replace(reading, grids=grids)
        raise unclear from None


def if_any(count: int, noun: str, reason: str) -> list[str]:
    """For `left_out`: a phrase such as "3 rows by judges", or none."""
    return [f"{counted(count, noun)}{reason}"] if count else []


def _asking_about(grid: Grid, headers: Sequence[str]) -> Grid:
    columns = [
        replace(c, role=UNDECIDED, detail="") if c.header in headers else c for c in grid.columns
    ]
    return replace(grid, columns=columns)


def grid_of(
    sheet: Sheet, roles: Mapping[str, str], details: Mapping[str, str] | None = None
) -> Grid:
    """A place is among its columns if it has a role."""
    cells = {
        each: sheet.column(each) for each in (*sheet.columns, *(p for p in PLACES if p in roles))
    }
    columns = [
        ColumnRole(
            header,
            roles.get(header, UNUSED),
            tuple(map(_short, islice(filter(None, own.texts), _SAMPLES))),
            (details or {}).get(header, ""),
        )
        for header, own in cells.items()
    ]
    shown = sheet.numbers[: min(_SHOWN_ROWS, 1 + _SHOWN_CELLS // max(len(cells), 1))]
    rows = [
        (number, [_short(own[at]) for own in cells.values()]) for at, number in enumerate(shown)
    ]
    above = [
        (number, list(map(_short, own[: len(cells)]))) for number, own in sheet.above[-_SHOWN_ROWS:]
    ]
    return Grid(sheet.name, sheet.encoding, len(sheet.numbers), above, columns, rows)


def _short(cell: str) -> str:
    text = " ".join(cell[: 4 * _SHOWN_LENGTH].replace("\0", "").split())
    return text if len(text) <= _SHOWN_LENGTH else f"{text[: _SHOWN_LENGTH - 1]}…"


class Preview(NamedTuple):
    """What would come of storing a table. `sample` is the HTML of one pair."""

    reading: Reading
    outcome: Sequence[str] = ()
    sample: str = ""
