"""From files to their responses, with an account of how each column was read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from benchmark.core.errors import UserError
from benchmark.core.rubric import Rubric
from benchmark.core.rubric.model import CHECKLIST
from benchmark.core.tables import NamedSource
from benchmark.core.tables.roles import (
    UNDECIDED,
    UNUSED,
    ColumnRole,
    Reading,
    UnclearTable,
    match_roles,
    sample_cells,
)
from ratings.formats.responses.clues import Doubt
from ratings.formats.responses.doubts import find_doubt
from ratings.formats.responses.entries import ResponseRow, given_entries, settled
from ratings.formats.responses.files import ResponseFile, open_files
from ratings.formats.responses.images import image_addresses
from ratings.formats.responses.layout import SCORE, Layout, find_layout, known_columns
from ratings.formats.responses.logged_scores import scorable
from ratings.formats.responses.merged_cells import with_cases_filled
from ratings.formats.responses.nested import offered_paths
from ratings.formats.responses.options import TableOptions
from ratings.formats.responses.rivals import responses_differ, same_for_all_systems

_SAMPLED_ROWS = 20
_ROLES = {
    "prompt": "Prompt",
    "response": "Response",
    "system": "System",
    "cluster": "Case",
    "item": "Response's id",
    "pair": "Pair's id",
    "domain": "Domain",
    "family": "System's family",
    "image": "Image",
    "reference": "Reference answer",
}


class SeveralSystemsError(UserError):
    """A file was given one system's name, but holds several."""


@dataclass(frozen=True)
class ReadResponses:
    entries: list[ResponseRow]
    files: list[ResponseFile]
    layouts: list[Layout]
    reading: Reading


def read_responses(
    sources: Sequence[NamedSource], options: TableOptions, rubric: Rubric
) -> ReadResponses:
    """The reading has no counts yet, and its notes are what a report must say."""
    checklists = sorted({each.checklist_column for each in rubric.of_type(CHECKLIST)})
    files, caveats = open_files(
        sources,
        known_columns(options.columns, options.roles),
        names=options.names,
        as_given=bool(options.columns.response),
    )
    named = [*options.roles, *(each for own in options.columns.by_role.values() for each in own)]
    files = [file.with_paths(named) for file in files]
    offered = _offered(rubric, with_checklists=bool(checklists))
    headers = [header for file in files for header in file.headers]
    roles = match_roles(options.roles, headers, offered, files[0].name)
    with_reference = bool(options.reference_audience)
    layouts = [
        _without_images_elsewhere(
            file,
            find_layout(
                file.table,
                options.columns,
                roles,
                with_reference=with_reference,
                checklists=checklists,
            ),
        )
        for file in files
    ]
    reading = Reading(
        _described(files, layouts), offered, _recognised_as(files), notes=tuple(caveats)
    )
    given: list[ResponseRow] = []
    files = [with_cases_filled(file, layout) for file, layout in zip(files, layouts, strict=True)]
    differs = responses_differ(files, layouts)
    if not differs and (doubt := same_for_all_systems(files, layouts)):
        raise _asking(doubt, layouts[0], reading)
    for file, layout in zip(files, layouts, strict=True):
        if doubt := find_doubt(file, layout, _paths(file), differs=differs):
            raise _asking(doubt, layout, reading)
        given += _entries(file, layout, is_renamed=bool(options.names))
    if len(files) > 1 and (doubt := _unmatched(files, layouts, given)):
        raise _asking(doubt, layouts[0], reading)
    keep_pairs = options.pairing in ("auto", "pairs") and not options.systems
    return ReadResponses(settled(given, keep_pairs=keep_pairs), files, layouts, reading)


def _offered(rubric: Rubric, *, with_checklists: bool) -> dict[str, str]:
    scores = {SCORE + each.key: f"A judge's score: {each.heading}" for each in scorable(rubric)}
    checklist = {"checklist": "Checklist"} if with_checklists else {}
    return _ROLES | checklist | scores | {UNUSED: "Not used"}


def _without_images_elsewhere(file: ResponseFile, layout: Layout) -> Layout:
    """A column that only names images, none of which came with the table, is not used."""
    used = tuple(
        column
        for column in layout.images
        if column in layout.chosen
        or any(file.images.holds(a) for cell in file.cells(column) for a in image_addresses(cell))
    )
    return replace(layout, images=used)


def _entries(file: ResponseFile, layout: Layout, *, is_renamed: bool) -> list[ResponseRow]:
    if layout.scores and len(layout.responses) > 1:
        raise UserError(f"{file.name} has several responses in a row, so a score fits none.")
    entries = given_entries(file.table, layout, file.images)
    if is_renamed and len({each.system for each in entries}) > 1:
        raise SeveralSystemsError(
            f"{file.name} holds several systems, so it cannot be named as one."
        )
    return [
        replace(each, system=file.system, former_system=each.system)
        if is_renamed or not each.system
        else each
        for each in entries
    ]


def _unmatched(
    files: Sequence[ResponseFile], layouts: Sequence[Layout], entries: Sequence[ResponseRow]
) -> Doubt | None:
    """Files that tell their cases differently would silently give no pairs."""

    def ways(layout: Layout) -> tuple[bool, ...]:
        return bool(layout.prompts), bool(layout.single["cluster"]), bool(layout.single["item"])

    for file, layout in zip(files, layouts, strict=True):
        if not any(ways(layout)):
            return Doubt(
                f"{file.name} has no prompt or case by which to match its rows with the other "
                "files'. Give a column the role 'prompt' or 'cluster'."
            )
        if ways(layout)[:2] != ways(layouts[0])[:2]:
            return Doubt(
                f"Of {files[0].name} and {file.name}, only one has a prompt or a case. Give such "
                "a column its role in both, or in neither."
            )
    prompts: dict[str, dict[str, set[object]]] = {}
    for each in entries:
        if case := each.cluster or each.key:
            squeezed = tuple(" ".join(section.text.split()) for section in each.sections)
            prompts.setdefault(case, {}).setdefault(each.file, set()).add(squeezed)
    for case, by_file in prompts.items():
        (first, own), *others = by_file.items()
        if other := next((name for name, theirs in others if not own & theirs), None):
            return Doubt(
                f"The case {case!r} has one prompt in {first} and another in {other}. Give the "
                "role 'prompt' to what they share, or leave the column of ids unused."
            )
    return None


def _asking(doubt: Doubt, layout: Layout, reading: Reading) -> UnclearTable:
    asked = {layout.headers.get(column, column) for column in doubt.columns}
    columns = tuple(
        replace(each, role=UNDECIDED, detail="") if each.header in asked else each
        for each in reading.columns
    )
    return UnclearTable(doubt.question, replace(reading, columns=columns))


def _paths(file: ResponseFile) -> Mapping[str, list[str]]:
    return offered_paths(file.headers, (cells for _, cells in file.rows[:_SAMPLED_ROWS]))


def _described(files: Sequence[ResponseFile], layouts: Sequence[Layout]) -> tuple[ColumnRole, ...]:
    by_header: dict[str, ColumnRole] = {}
    for file, layout in zip(files, layouts, strict=True):
        for column in _columns(file, layout):
            if column.header not in by_header or by_header[column.header].role == UNUSED:
                by_header[column.header] = column
    return tuple(by_header.values())


def _columns(file: ResponseFile, layout: Layout) -> Iterator[ColumnRole]:
    roles = layout.roles
    for at, (column, header) in enumerate(zip(file.columns, file.headers, strict=True)):
        samples = sample_cells(cells[at] for _, cells in file.rows)
        if column == layout.unshown_reference:
            yield ColumnRole(header, "reference", samples, "shown to nobody")
        elif header:
            yield ColumnRole(header, roles.get(column, UNUSED), samples)
    for path, cells in _paths(file).items():
        yield ColumnRole(path, UNUSED, sample_cells(cells))


def _recognised_as(files: Sequence[ResponseFile]) -> str:
    plain = "a table of responses" if len(files) == 1 else "tables of responses"
    return " and ".join(dict.fromkeys(file.kind or plain for file in files))
