"""The sheets that hold a study's responses, whatever wrote them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from benchmark.core.errors import UserError
from benchmark.core.json_text import storable
from benchmark.core.tables.cells import as_text, clean
from benchmark.core.tables.files import NamedSource, Source
from benchmark.core.tables.header import Spellings, column_key
from benchmark.core.tables.limits import check_nesting, check_unpacked
from benchmark.core.tables.mapping import PLACES, TableMapping
from benchmark.core.tables.sheets import Column, Row, Sheet, open_sheets
from ratings.formats.responses import conversations
from ratings.formats.responses.images import TableImages, unpack
from ratings.formats.responses.logs import harness
from ratings.formats.responses.logs.finding import FileContent, find_logs
from ratings.formats.responses.logs.tabling import log_sheets

MAX_FILES = 100
_SAMPLED_ROWS, _MOST_OFFERED, _DEEPEST = 20, 60, 6


@dataclass(frozen=True)
class ResponseFile:
    """One sheet, and the file that it came from. `system` is for rows that name none."""

    sheet: Sheet
    source: Source
    images: TableImages
    size: int
    added: tuple[str, ...] = ()
    """The columns that were made of a field inside a cell, such as `doc.question`."""
    system: str = ""

    @property
    def name(self) -> str:
        return self.sheet.name

    @cached_property
    def headers(self) -> dict[str, str]:
        """By each column's key. No alias has a dot, so an added column is never taken for one."""
        keys = {h: h if h in (*self.added, *PLACES) else column_key(h) for h in self.sheet.columns}
        if self.sheet.tool == conversations.KIND:
            keys = {header: conversations.SIDES.get(key, key) for header, key in keys.items()}
        return {
            key if key and self.sheet.by_key.get(key, h) == h else h: h for h, key in keys.items()
        }

    def cells(self, column: str) -> Column:
        return self.sheet.columns[self.headers[column]]

    def rows(self) -> Iterator[Row]:
        return self.sheet.rows({header: column for column, header in self.headers.items()})

    def with_cells(self, columns: dict[str, Column]) -> "ResponseFile":
        """`columns` are by header."""
        return replace(self, sheet=replace(self.sheet, columns={**self.sheet.columns, **columns}))

    def with_columns_for(self, names: Iterable[str]) -> "ResponseFile":
        """For each name that is a place, or a path that leads to something."""
        found, total = {}, 0
        for name in names:
            holders = [each for each in self.sheet.columns if name.startswith(f"{each}.")]
            if name in PLACES:
                found[name] = self.sheet.column(name)
            elif holders and name not in self.sheet.columns:
                whole, start = self.sheet.columns[holder := max(holders, key=len)], len(holder) + 1
                check_unpacked(total := total + sum(map(len, whole.texts)), self.size, self.name)
                if any((cells := whole.rewritten(partial(_cell_at, path=name[start:]))).texts):
                    found[name] = cells
        return replace(self.with_cells(found), added=tuple(found))

    def sample(self) -> Sheet:
        """Its first rows, with the fields inside their cells. Others can be asked for by name."""
        sheet = self.sheet
        rows = zip(sheet.numbers, *sheet.columns.values(), strict=True)
        first = list(islice(rows, _SAMPLED_ROWS))
        paths = (
            path
            for _, *cells in first
            for header, cell in zip(sheet.columns, cells, strict=True)
            if cell.startswith("{")
            for path in _paths(header, _parsed(cell), _DEEPEST)
        )
        top = Sheet.of(sheet.file, list(sheet.columns), ((n, cells) for n, *cells in first))
        offered = list(dict.fromkeys(paths))[:_MOST_OFFERED]
        columns = replace(self, sheet=top).with_columns_for(offered).sheet.columns
        return replace(sheet, columns=columns)


def _cell_at(cell: str, path: str) -> str:
    """`path` is what follows the column's own header. A number is a place in a list, from 0."""
    return clean(as_text(_follow(_parsed(cell), path)))


def _parsed(cell: str) -> Any:
    try:
        value = json.loads(cell) if cell.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None
    check_nesting(value, "A cell")
    return value


def _follow(value: Any, path: str) -> Any:
    if isinstance(value, list):
        value = {str(place): each for place, each in enumerate(value)}
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    key = max((key for key in value if path.startswith(f"{key}.")), key=len, default=None)
    return None if key is None else _follow(value[key], path[len(key) + 1 :])


def _paths(path: str, value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
        value = {"0": value[0]}
    if isinstance(value, dict) and depth:
        for key, each in value.items():
            if len(key) <= 100 and key == clean(as_text(key)):
                yield from _paths(f"{path}.{key}", each, depth - 1)
    elif depth < _DEEPEST:
        yield path


def open_files(
    sources: Sequence[NamedSource], mapping: TableMapping, known: Spellings, *, as_given: bool
) -> tuple[list[ResponseFile], list[str], list[str]]:
    """The sheets, what is left out, and what a report must say about their reading.

    With `as_given`, conversations are not split.
    """
    if not 0 < len(sources) <= MAX_FILES:
        raise UserError(f"Give from 1 to {MAX_FILES} files of responses.")
    unpacked = [unpack(each.source, storable(each.name)) for each in sources]
    contents = [FileContent(content, name) for content, name, _ in unpacked]
    found, left_out = find_logs(contents)
    logs = {at: log for at, log in found.items() if log}
    size, uses = sum(len(each.content) for each in contents), Counter(c.name for c in contents)
    from_logs, caveats = log_sheets(list(logs.values()), size)
    of_logs, files = dict(zip(logs, from_logs, strict=True)), []
    for at, (content, name, images) in enumerate(unpacked):
        sheets = [of_logs[at]] if at in logs else []
        if at not in found:
            sheets, passed_over = open_sheets([NamedSource(content, name)], mapping, known)
            left_out += passed_over
        for sheet in sheets if as_given else map(conversations.with_conversations_split, sheets):
            own = replace(sheet, file=name if uses[name] == 1 else f"{name} (file {at + 1})")
            stem = PurePosixPath(sources[at].name).stem
            files.append(ResponseFile(own, sources[at].source, images, size, system=stem))
    return files, left_out, caveats


def with_systems(files: Sequence[ResponseFile], names: Sequence[str]) -> list[ResponseFile]:
    """Each of several is named after its sheet, its file or, if that tells more, its folder."""
    if names and len(names) != len(files):
        raise UserError(
            f"Name one system for each file or sheet of responses: {len(files)}, not {len(names)}.",
            field="names",
        )
    stems, sheets = Counter(f.system for f in files), Counter(f.sheet.file for f in files)

    def own_name(file: ResponseFile) -> str:
        if sheets[file.sheet.file] > 1:
            return file.sheet.title
        tells_nothing = stems[file.system] > 1 or _is_of_the_harness(file)
        if isinstance(file.source, str | Path) and tells_nothing:
            return Path(file.source).absolute().parent.name
        return file.system

    systems = names or ([storable(own_name(each)) for each in files] if len(files) > 1 else [""])
    if not names and len(files) > 1:
        _refuse_a_system_for_each_task(files, systems)
    return [replace(file, system=system) for file, system in zip(files, systems, strict=True)]


def _refuse_a_system_for_each_task(files: Sequence[ResponseFile], systems: Sequence[str]) -> None:
    samples = [each for each in zip(files, systems, strict=True) if _is_of_the_harness(each[0])]
    tasks = {harness.task_of(file.name) for file, _ in samples}
    guessed = [system for file, system in samples if "system" not in file.headers]
    if len(tasks) > 1 and 0 < len(guessed) == len(set(guessed)):
        raise UserError(
            "These samples are of several tasks, and do not say which model wrote them. Add each "
            "run's results_*.json, or name the system of each file."
        )


def _is_of_the_harness(file: ResponseFile) -> bool:
    """It writes each model's samples into a folder with the model's name."""
    return file.sheet.tool == harness.KIND and file.name.startswith("samples_")
