"""From files to their responses, with an account of how each column was read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from benchmark.core.errors import UserError
from benchmark.core.rubric import Rubric
from benchmark.core.rubric.model import CHECKLIST
from benchmark.core.tables.choosing import (
    chosen_roles,
    conditions_of,
    with_chosen_rows,
)
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.header import column_key
from benchmark.core.tables.mapping import TableMapping
from benchmark.core.tables.reading import (
    UNUSED,
    Grid,
    Reading,
    UnclearTable,
    grid_of,
    if_any,
    shown_with,
)
from ratings.formats.responses import doubts
from ratings.formats.responses.entries import ResponseRow, given_entries, settled
from ratings.formats.responses.files import ResponseFile, open_files, with_systems
from ratings.formats.responses.layout import SCORE, Layout, find_layout, known_columns
from ratings.formats.responses.logged_scores import scorable
from ratings.formats.responses.merged_cells import with_cases_filled
from ratings.formats.responses.options import TableOptions
from ratings.formats.spellings import PROMPTS, RESPONSES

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
    mapping = options.mapping
    checklists = sorted({each.checklist_column for each in rubric.of_type(CHECKLIST)})
    offered = _offered(rubric, with_checklists=bool(checklists))
    known = known_columns(options.columns, mapping.roles)
    files, left_out, caveats = open_files(
        sources, mapping, known, as_given=bool(options.columns.response)
    )
    conditions = (column for column, _ in conditions_of(mapping))
    named = [*mapping.roles, *conditions, *chain(*options.columns.by_role.values())]
    files = [file.with_columns_for(named) for file in files]
    with shown_with(Reading(tuple(grid_of(each.sample(), {}) for each in files), offered, mapping)):
        files, layouts, passed_over = _laid_out(files, options, offered, checklists)
    left_out += [*passed_over, *(each for file in files for each in file.sheet.left_out)]
    reading = Reading(tuple(map(_grid, files, layouts)), offered, mapping, _recognised_as(files))
    with shown_with(reading := reading.adding(left_out=left_out, notes=caveats)):
        files = with_systems(list(map(with_cases_filled, files, layouts)), options.names)
        doubts.ask_about_columns(files, layouts, mapping)
        given = list(chain(*map(partial(_entries, is_renamed=bool(options.names)), files, layouts)))
        if len(files) > 1:
            _require_matching_cases(files, layouts, given)
        keep_pairs = options.pairing in ("auto", "pairs") and not options.systems
        entries = settled(given, keep_pairs=keep_pairs, meant=mapping.values)
    copies = if_any(len(given) - len(entries), "response", ", as the same again")
    return ReadResponses(entries, files, layouts, reading.adding(left_out=copies))


def _laid_out(
    files: Sequence[ResponseFile],
    options: TableOptions,
    offered: Collection[str],
    checklists: Sequence[str],
) -> tuple[list[ResponseFile], list[Layout], list[str]]:
    """The sheets that hold responses, with their chosen rows and their layouts, and the others."""
    mapping, sheets = options.mapping, [each.sheet for each in files]
    used, layouts, left_out = [], [], list[str]()
    rows, chosen = with_chosen_rows(sheets, mapping), chosen_roles(sheets, mapping, offered)
    for file, sheet, roles in zip(files, rows, chosen, strict=True):
        own = replace(file, sheet=sheet)
        if not sheet.numbers:
            left_out += sheet.left_out
        elif not roles and _is_of_something_else(own, files, options):
            left_out.append(f"{own.name}, which holds no responses")
        else:
            layouts.append(find_layout(own, options, roles, checklists))
            used.append(_with_values(own, layouts[-1], mapping))
    return used, layouts, left_out


def _is_of_something_else(
    file: ResponseFile, files: Sequence[ResponseFile], options: TableOptions
) -> bool:
    """Whether it is a workbook's sheet with no column of a prompt or a response, as another has."""
    named = chain(*options.columns.by_role.values(), options.mapping.roles)
    texts = {*PROMPTS, *RESPONSES, *map(column_key, named)}

    def has_texts(other: ResponseFile) -> bool:
        return any(key in texts or key.rpartition("_")[0] in RESPONSES for key in other.headers)

    return bool(file.sheet.title) and not has_texts(file) and any(map(has_texts, files))


def _with_values(file: ResponseFile, layout: Layout, mapping: TableMapping) -> ResponseFile:
    """Values stand for names and scores. A row is left out if its response means missing."""
    gaps = dict.fromkeys(mapping.missing, "")
    systems, meanings = (each.system_column for each in layout.responses), mapping.values | gaps
    changed = {
        file.headers[each]: file.cells(each).rewritten(lambda text: meanings.get(text, text))
        for each in (*layout.single.values(), *layout.scores.values(), *systems)
        if each and meanings
    }
    rows = zip(file.sheet.numbers, *(file.cells(r.column) for r in layout.responses), strict=True)
    is_missing = [not gaps.keys().isdisjoint(cells) for _, *cells in rows]
    file = file.with_cells(changed)
    if all(is_missing):
        raise UserError(f"Every response of {file.name} means missing.", field="missing")
    return replace(file, sheet=file.sheet.without(is_missing, "whose response means missing"))


def _offered(rubric: Rubric, *, with_checklists: bool) -> dict[str, str]:
    scores = {SCORE + each.key: f"A judge's score: {each.heading}" for each in scorable(rubric)}
    checklist = {"checklist": "Checklist"} if with_checklists else {}
    return _ROLES | checklist | scores | {UNUSED: "Not used"}


def _entries(file: ResponseFile, layout: Layout, *, is_renamed: bool) -> list[ResponseRow]:
    if layout.scores and len(layout.responses) > 1:
        raise UserError(f"{file.name} has several responses in a row, so a score fits none.")
    entries = given_entries(file, layout)
    if is_renamed and len({each.system for each in entries}) > 1:
        raise UserError(
            f"{file.name} holds several systems, so it cannot be named as one.", field="names"
        )
    return [
        replace(each, system=file.system, former_system=each.system)
        if is_renamed or not each.system
        else each
        for each in entries
    ]


def _require_matching_cases(
    files: Sequence[ResponseFile], layouts: Sequence[Layout], entries: Sequence[ResponseRow]
) -> None:
    """Files that tell their cases differently would silently give no pairs."""

    def ways(layout: Layout) -> tuple[bool, ...]:
        return bool(layout.prompts), bool(layout.single["cluster"]), bool(layout.single["item"])

    for file, layout in zip(files, layouts, strict=True):
        if not any(ways(layout)):
            raise UnclearTable(
                f"{file.name} has no prompt or case by which to match its rows with the other "
                "files'. Give a column the role 'prompt' or 'cluster'."
            )
        if ways(layout)[:2] != ways(layouts[0])[:2]:
            raise UnclearTable(
                f"Of {files[0].name} and {file.name}, only one has a prompt or a case. Give such "
                "a column its role in both, or in neither."
            )
    prompts: dict[str, dict[str, set[object]]] = {}
    for each in entries:
        if case := each.cluster or each.key:
            prompts.setdefault(case, {}).setdefault(each.file, set()).add(each.prompt)
    for case, by_file in prompts.items():
        (first, own), *others = by_file.items()
        if other := next((name for name, theirs in others if not own & theirs), None):
            raise UnclearTable(
                f"The case {case!r} has one prompt in {first} and another in {other}. Give the "
                "role 'prompt' to what they share, or leave the column of ids unused."
            )


def _recognised_as(files: Sequence[ResponseFile]) -> str:
    plain = "a table of responses" if len(files) == 1 else "tables of responses"
    return " and ".join(dict.fromkeys(file.sheet.tool or plain for file in files))


def _grid(file: ResponseFile, layout: Layout) -> Grid:
    roles = {file.headers[column]: role for column, role in layout.roles.items()}
    details = {
        file.headers[each.column]: f"by {each.system}" for each in layout.responses if each.system
    }
    if unshown := file.headers.get(layout.unshown_reference):
        roles[unshown], details[unshown] = "reference", "shown to nobody"
    return grid_of(file.sample(), roles, details)
