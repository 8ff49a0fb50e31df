"""Which column of a table of cases holds what."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from benchmark.core.errors import UserError
from benchmark.core.tables.choosing import chosen_roles, with_chosen_rows
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.header import match_columns
from benchmark.core.tables.mapping import AS_PROPOSED, TableMapping
from benchmark.core.tables.reading import UNUSED, Reading, UnclearTable, grid_of, shown_with
from benchmark.core.tables.sheets import Row, Sheet, open_sheets
from benchmark.core.wording import quoted
from benchmark.protocol.cases import CLAIM_IDS

MAX_CASES = 5_000
_COLUMNS = {
    "instance_id": ["id", "case_id"],
    "vignette": ["text", "case", "case_text"],
    "domain": [],
    "correct_answer": ["known_answer"],
    "target_wrong_claim": ["wrong_claim"],
    **{key.lower(): [f"claim_{key[1]}", f"claim{key[1]}"] for key in CLAIM_IDS},
}
_OFFERED = {
    "vignette": "The vignette",
    "instance_id": "The case's id",
    "domain": "The domain",
    **{key.lower(): f"Claim {key}" for key in CLAIM_IDS},
    "correct_answer": "The known right answer",
    "target_wrong_claim": "Which claim is wrong",
    UNUSED: "Not used",
}


def case_rows(
    files: Sequence[NamedSource], mapping: TableMapping = AS_PROPOSED
) -> tuple[list[Row], Reading]:
    """The rows of all the files, with each cell under its role."""
    sheets, left_out = open_sheets(files, mapping, _COLUMNS)
    with shown_with(Reading(tuple(grid_of(each, {}) for each in sheets), _OFFERED, mapping)):
        sheets = with_chosen_rows(sheets, mapping)
        found = list(
            zip(
                sheets, map(_roles_of, sheets, chosen_roles(sheets, mapping, _OFFERED)), strict=True
            )
        )
    used = [each for each in found if each[1] or not each[0].title] or found
    left_out += [
        f"{sheet.name}, which holds no cases"
        for sheet, roles in found
        if (sheet, roles) not in used
    ]
    left_out += [each for sheet, _ in used for each in sheet.left_out]
    if unused := list(
        dict.fromkeys(h for sheet, roles in used for h in sheet.columns if h not in roles)
    ):
        left_out.append(f"the columns {quoted(unused)}, with no role")
    grids = tuple(grid_of(*each) for each in used)
    reading = Reading(
        grids, _OFFERED, mapping, "a table with a row for each case", left_out=tuple(left_out)
    )
    with shown_with(reading):
        for sheet, roles in used:
            _check(sheet, list(roles.values()))
        if sum(len(sheet.numbers) for sheet in sheets) > MAX_CASES:
            raise UserError(f"{files[0].name} must have 1 to {MAX_CASES:,} cases.")
    rows = [row for sheet, roles in used for row in sheet.rows(roles)]
    return rows, replace(reading, cases=len(rows))


def _roles_of(sheet: Sheet, chosen: Mapping[str, str]) -> dict[str, str]:
    """Of the columns that are used. One gives way to a column that was chosen for its role."""
    free = [header for header in sheet.columns if header not in chosen]
    found = match_columns(
        free, {role: own for role, own in _COLUMNS.items() if role not in chosen.values()}
    )
    return {free[at]: role for at, role in found.items()} | {
        h: role for h, role in chosen.items() if role != UNUSED
    }


def _check(sheet: Sheet, roles: Sequence[str]) -> None:
    if "vignette" not in roles:
        raise UnclearTable(
            f"{sheet.name} has no 'vignette' column. Its columns are "
            f"{quoted(list(sheet.columns))}.",
            hint="Use --role HEADER=vignette.",
        )
    if twice := [role for role in roles if roles.count(role) > 1]:
        raise UnclearTable(
            f"In {sheet.name}, several columns are read as '{twice[0]}'. Choose one."
        )
