"""Which column holds what. Only prompt and response columns ever reach a rater."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from benchmark.core.errors import UserError
from benchmark.core.tables.choosing import check_pattern, split_headers
from benchmark.core.tables.header import Spellings, column_key
from benchmark.core.wording import quoted
from ratings.formats.responses.files import ResponseFile
from ratings.formats.responses.images import image_addresses
from ratings.formats.responses.options import ColumnChoices, TableOptions
from ratings.formats.spellings import (
    IMAGES,
    IN_RESPONSE_TABLES,
    LONE_PROMPTS,
    PROMPTS,
    REFERENCES,
    RESPONSES,
)

SCORE = "score:"
"""With a question's key after it, the role of a column of a judge's scores."""
_SPELLINGS = {role: (role, *others) for role, others in IN_RESPONSE_TABLES.items()}
_SIDES = (("a", "b", "c", "d"), ("1", "2", "3", "4"), ("left", "right"))
_SIDE_BY_SIDE = [
    {f"{stem}_{side}": side for side in sides} for stem in RESPONSES for sides in _SIDES
]
_SIDE_SYSTEMS = ("system", "model")
Picked = Mapping[str, list[str]]
"""The columns that were given each role."""


@dataclass(frozen=True)
class ResponseColumn:
    """With no `system_column`, its responses are by the system called `system`."""

    column: str
    system_column: str = ""
    system: str = ""


@dataclass(frozen=True)
class Layout:
    """`single` gives the column of each role of `_SPELLINGS`, or "" where there is none."""

    single: dict[str, str]
    prompts: list[str]
    responses: list[ResponseColumn]
    headers: dict[str, str]
    images: Sequence[str]
    reference: str
    checklists: Sequence[str]
    """As the rubric names them."""
    scores: Mapping[str, str]
    """The column of a judge's scores on each question."""
    chosen: Collection[str]
    """The columns whose roles were not guessed."""
    unshown_reference: str

    @property
    def roles(self) -> dict[str, str]:
        """Of the columns that are used."""
        roles = {column: role for role, column in reversed(self.single.items())}
        roles |= {column: SCORE + key for key, column in self.scores.items()}
        roles |= dict.fromkeys(map(column_key, self.checklists), "checklist")
        roles |= dict.fromkeys(self.images, "image") | {self.reference: "reference"}
        roles |= dict.fromkeys(self.prompts, "prompt")
        for each in self.responses:
            roles |= {each.system_column: "system", each.column: "response"}
        return {column: role for column, role in roles.items() if column}


def find_layout(
    file: ResponseFile, options: TableOptions, roles: Mapping[str, str], checklists: Sequence[str]
) -> Layout:
    """`roles` are by header. They add to the prompts that are found, which `columns` replaces."""
    headers, named = file.headers, _named(file, options.columns, checklists)
    picked = _picked(named, {c: roles[header] for c, header in headers.items() if header in roles})
    taken = {*chain(*picked.values()), *map(column_key, checklists)}
    free = [column for column in headers if column not in taken]
    single = {
        role: _only(picked, role, headers) or _first(spellings, free)
        for role, spellings in _SPELLINGS.items()
    }
    if single["pair"] == single["cluster"]:
        single["pair"] = ""
    as_typed = dict(zip(named["response"], options.columns.response, strict=True))
    responses = _response_columns(picked, free, single["system"], headers | as_typed, as_typed)
    responses = _by_pattern(options.mapping.pattern, free, picked, headers) or responses
    if len(responses) > 1 and "system" in roles.values():
        single["system"] = ""
    reference = _only(picked, "reference", headers) or _first(REFERENCES, free)
    if options.reference_audience and not reference:
        raise UserError(
            f"{file.name} has no 'reference' column. Name the one with the reference answer."
        )
    # A column that only names images, none of which came with the table, is not used.
    images = [each for each in free if IMAGES.fullmatch(each) and _holds_images(file, each)]
    scores = (role for role in picked if role.startswith(SCORE))
    return Layout(
        single,
        picked["prompt"] if named["prompt"] else _prompts(picked["prompt"], free, responses),
        responses,
        headers,
        images=picked["image"] if named["image"] else picked["image"] + images,
        reference=reference if options.reference_audience else "",
        checklists=checklists,
        scores={role.removeprefix(SCORE): _only(picked, role, headers) for role in scores},
        chosen=taken,
        unshown_reference="" if options.reference_audience else reference,
    )


def _named(file: ResponseFile, chosen: ColumnChoices, checklists: Sequence[str]) -> Picked:
    columns = {header: column for column, header in file.headers.items()}
    named = {
        role: [columns.get(each, column_key(each)) for each in own]
        for role, own in chosen.by_role.items()
    }
    for column in chain(*named.values(), map(column_key, checklists)):
        if column not in file.headers:
            found = quoted(list(columns))
            raise UserError(f"{file.name} has no {column!r} column. Its columns are {found}.")
    return named


def _holds_images(file: ResponseFile, column: str) -> bool:
    return any(map(file.images.holds, chain(*map(image_addresses, file.cells(column).texts))))


def known_columns(chosen: ColumnChoices, others: Iterable[str] = ()) -> Spellings:
    """What helps to find the header. `others` are further headers that were named."""
    columns = [
        *map(column_key, chain(*chosen.by_role.values(), others)),
        *chain(*_SPELLINGS.values(), PROMPTS, RESPONSES, *_SIDE_BY_SIDE),
        *(f"{stem}_{side}" for stem in _SIDE_SYSTEMS for sides in _SIDES for side in sides),
    ]
    return dict.fromkeys(filter(None, columns), ())


def _picked(named: Picked, roles: Mapping[str, str]) -> dict[str, list[str]]:
    picked = {
        role: [each for each in own if roles.get(each, role) == role] for role, own in named.items()
    }
    for column, role in roles.items():
        if column not in picked.setdefault(role, []):
            picked[role].append(column)
    return picked


def _only(picked: Picked, role: str, headers: Mapping[str, str]) -> str:
    columns = picked[role]
    if len(columns) > 1 and not (role == "system" and len(picked["response"]) != 1):
        first, second = (headers[column] for column in columns[:2])
        raise UserError(f"{first!r} and {second!r} cannot both have the role {role!r}.")
    return columns[0] if columns else ""


def _prompts(picked: list[str], free: list[str], responses: list[ResponseColumn]) -> list[str]:
    usual = [each for each in PROMPTS if each in free or each in picked]
    if prompts := usual + [each for each in picked if each not in usual]:
        return prompts
    if "text" in free and all(each.column.startswith("summary") for each in responses):
        return ["text"]  # nobody can rate a summary without what it summarises
    lone = [each for each in LONE_PROMPTS if each in free]
    return lone if len(lone) == 1 else []


def _response_columns(
    picked: Picked, free: list[str], system: str, headers: Mapping[str, str], named: Collection[str]
) -> list[ResponseColumn]:
    columns, systems = picked["response"], picked["system"]
    if len(named) > 1 and len(columns) > 1:
        return [ResponseColumn(column, system=headers[column]) for column in columns]
    sided = _side_by_side([*free, *columns], [*free, *systems])
    in_sides = {each.column for each in sided}
    # Beside response_a and response_b, a column called "answer" or "text" is not what is rated.
    if sided and not named and set(columns) <= in_sides:
        found = sided
    elif len(columns) > 1:
        found = [ResponseColumn(column, system=headers[column]) for column in columns]
    else:
        found = [ResponseColumn(each, system) for each in columns or [_first(RESPONSES, free)]]
    if found[0].column and not set(systems) <= {each.system_column for each in found}:
        if len(systems) != len(found):
            raise UserError("Give the role 'system' to one column for each response, or to none.")
        return [ResponseColumn(each.column, own) for each, own in zip(found, systems, strict=True)]
    return [each for each in found if each.column]


def _by_pattern(
    patterns: Sequence[str], free: list[str], picked: Picked, headers: Mapping[str, str]
) -> list[ResponseColumn]:
    """A column for each system, under headers such as `answer_{system}`."""
    columns = {headers[each]: each for each in (*picked["response"], *free)}
    found: dict[str, dict[str, str]] = {}
    for pattern in reversed(patterns):
        check_pattern(pattern, ["system"])
        found |= split_headers(list(columns), pattern)
    return [
        ResponseColumn(columns[header], system=names.get("system", ""))
        for header, names in found.items()
    ]


def _side_by_side(responses: list[str], systems: list[str]) -> list[ResponseColumn]:
    for columns in _SIDE_BY_SIDE:
        present = {column: side for column, side in columns.items() if column in responses}
        if len(present) > 1:
            owners = ([f"{stem}_{side}" for stem in _SIDE_SYSTEMS] for side in present.values())
            sides = zip(present, owners, strict=True)
            return [ResponseColumn(column, _first(own, systems), column) for column, own in sides]
    return []


def _first(spellings: Iterable[str], columns: list[str]) -> str:
    return next((spelling for spelling in spellings if spelling in columns), "")
