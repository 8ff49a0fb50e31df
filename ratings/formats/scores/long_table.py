"""From sheets of ratings in any layout, by a mapping, to one table with a row for each score."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.tables.choosing import chosen_roles, with_chosen_rows
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.header import column_key
from benchmark.core.tables.mapping import FILE, SHEET, TableMapping
from benchmark.core.tables.names import name_key
from benchmark.core.tables.reading import UNUSED, Reading, grid_of, shown_with
from benchmark.core.tables.sheets import Sheet, open_sheets
from benchmark.core.wording import counted, listed, quoted
from ratings.formats.scores import proposal, spare_columns
from ratings.formats.scores.cells import text_of
from ratings.formats.scores.melting import joined, melted
from ratings.formats.scores.plan import Known, Plan
from ratings.formats.scores.roles import (
    JUDGE_SCORES,
    OF_QUESTION,
    OFFERED,
    PATTERN_FIELDS,
    RATER_SCORES,
    SLICE,
    holds_scores,
)
from ratings.formats.scores.tools import OURS, flatten, recognised
from ratings.formats.scores.votes import with_votes_as_scores
from ratings.formats.spellings import IN_RATING_TABLES, IN_VOTE_TABLES

_PREPOSITIONS = {"item": "of", "cluster": "of", "system": "for", "rater": "by", "criterion": "on"}


@dataclass(frozen=True)
class Opened:
    """Sheets, with a phrase for each that was left out, and the mapping that is to read them."""

    sheets: Sequence[Sheet]
    left_out: Sequence[str]
    mapping: TableMapping

    @property
    def name(self) -> str:
        return listed(list(dict.fromkeys(sheet.file for sheet in self.sheets)), 3)


@dataclass(frozen=True)
class LongTable:
    """`rows` has the columns `melting.LONG_COLUMNS`. `plans` say where they came from."""

    name: str
    rows: pd.DataFrame
    reading: Reading
    plans: Sequence[Plan]

    @property
    def is_ours(self) -> bool:
        """A study's own rows, or a bundle's. Their names and gaps are meant as they stand."""
        return all(plan.sheet.tool == OURS for plan in self.plans)

    @property
    def chosen_names(self) -> set[str]:
        """Those in the headers of the columns whose roles were given."""
        named = (plan.names.get(header, {}) for plan in self.plans for header in plan.chosen)
        return {name for each in named for name in each.values()}

    @property
    def empty_cells(self) -> int:
        """Those of a wide table, which have no row."""
        columns = (plan.sheet.columns[each] for plan in self.plans for each in plan.of_scores)
        return sum(own.codes.count(own.texts.index("")) for own in columns if "" in own.texts)


def open_ratings(
    files: Sequence[NamedSource], mapping: TableMapping, titles: Collection[str] = ()
) -> Opened:
    """`titles` are further headers that help to find the header's row."""
    known = dict.fromkeys([*titles, *mapping.roles], ()) | IN_VOTE_TABLES | IN_RATING_TABLES
    return Opened(*open_sheets(files, mapping, known, flatten), mapping)


def read_long(
    opened: Opened, known: Known, *, ignore: Collection[str] = (), by: str = ""
) -> LongTable:
    """`ignore` names columns or questions to leave out, and `by` the column of the slices."""
    mapping = opened.mapping
    offered = _offered(known)
    sheets = [recognised(sheet, mapping) for sheet in opened.sheets]
    with shown_with(Reading(tuple(grid_of(each, {}) for each in sheets), offered, mapping)):
        plans = _by_their_names(with_chosen_rows(sheets, mapping), known, mapping, ignore, by)
        plans, left_out = _finished(plans, mapping)
    reading = Reading(
        tuple(grid_of(plan.sheet, _shown_roles(plan), _details(plan)) for plan in plans),
        offered,
        mapping,
        _recognised_as(plans[0]),
        left_out=(*opened.left_out, *left_out, *_unused(plans)),
        rows_left_out=sum(plan.sheet.rows_left_out for plan in plans),
    )
    with shown_with(reading):
        for question in filter(None, (plan.question for plan in plans)):
            raise question
        spare_columns.ask_about_texts(plans)
        parts = (melted(plan, mapping, is_one_of_several=len(plans) > 1) for plan in plans)
        rows = joined(list(map(with_votes_as_scores, parts)))
        headers = {column_key(header) for sheet in sheets for header in sheet.columns}
        unwanted = [each for each in ignore if column_key(each) not in headers]
        rows, ignored = _without_questions(rows, unwanted, opened.name)
    rows = _with_the_slice(rows, plans[0], by)
    return LongTable(opened.name, rows, reading.adding(left_out=ignored), plans)


def _offered(known: Known) -> dict[str, str]:
    return {OF_QUESTION + key: f"Scores on {key}" for key in known.questions.values()} | OFFERED


def _by_their_names(
    sheets: Sequence[Sheet], known: Known, mapping: TableMapping, ignore: Collection[str], by: str
) -> list[Plan]:
    ignored, plans = set(map(column_key, ignore)), []
    for sheet, chosen in zip(sheets, chosen_roles(sheets, mapping, _offered(known)), strict=True):
        unwanted = {header: UNUSED for header in sheet.columns if column_key(header) in ignored}
        plans.append(plan := proposal.by_their_names(sheet, known, unwanted | chosen))
        header = sheet.by_key.get(column_key(by)) if by else None
        if header and plan.roles.get(header, UNUSED) == UNUSED:
            plan.roles[header] = SLICE
    return plans


def _finished(plans: Sequence[Plan], mapping: TableMapping) -> tuple[list[Plan], list[str]]:
    """Those of the sheets that hold ratings, and what is left out of them all."""
    left_out = [each for plan in plans for each in plan.sheet.left_out]
    if not (plans := [plan for plan in plans if plan.sheet.numbers or not plan.sheet.left_out]):
        message = f"No row is left without {listed(left_out)}."
        raise UserError(message, field="where", hint="Use --where.")
    plans = [_with_values(plan, mapping) for plan in plans]
    used = _with_ratings(plans)
    passed_over = (plan for plan in plans if not any(plan is each for each in used))
    left_out += [f"{plan.sheet.name}, which holds no scores" for plan in passed_over]
    part = FILE if len({plan.sheet.file for plan in used}) == len(used) else SHEET
    for plan in used:
        proposal.finish(plan, mapping.pattern, part if len(used) > 1 else "")
        if plan.sheet.tool != OURS:
            spare_columns.ask_about_them(plan)
    return used, left_out


def _with_ratings(plans: Sequence[Plan]) -> list[Plan]:
    """Only a workbook's sheet is passed over, if nothing stands where the others have scores."""
    if not any(plan.sheet.title for plan in plans):
        return list(plans)
    scored = {
        column_key(header)
        for plan in plans
        for header in plan.sheet.columns
        if (role := plan.roles.get(header, "")) in ("score", "winner", "winner_tie")
        or holds_scores(role)
        or (not role and plan.share_on_the_scale(header) >= 0.5)
    }
    used = [
        plan
        for plan in plans
        if not plan.sheet.title
        or any(plan.sheet.columns[h].said for key, h in plan.sheet.by_key.items() if key in scored)
    ]
    return used or list(plans)


def _with_values(plan: Plan, mapping: TableMapping) -> Plan:
    """With what the mapping says that a value stands for, wherever it may be a score."""
    meanings = {name_key(old): new for old, new in mapping.values.items()}
    meanings |= dict.fromkeys(map(name_key, mapping.missing), "")

    def meant(text: str) -> str:
        return meanings.get(name_key(text[:300]), text)

    changed = [*plan.free, *plan.of_scores, *plan.columns("score", "winner", "strength")]
    columns = {each: plan.sheet.column(each).rewritten(meant) for each in changed if meanings}
    return replace(plan, sheet=replace(plan.sheet, columns={**plan.sheet.columns, **columns}))


def _without_questions(
    rows: pd.DataFrame, questions: Sequence[str], name: str
) -> tuple[pd.DataFrame, list[str]]:
    """A long table, such as Label Studio's, may hold questions that are on another scale."""
    left_out = []
    for unwanted in questions:
        if not (is_unwanted := (rows["criterion"] == unwanted).to_numpy()).any():
            raise UserError(f"{name} has no column or criterion {unwanted!r} to ignore.")
        left_out.append(f"{counted(int(is_unwanted.sum()), 'score')} on {unwanted!r}, as you chose")
        rows = rows[~is_unwanted]
    return rows.apply(text_of) if questions and len(rows) else rows, left_out


def _with_the_slice(rows: pd.DataFrame, plan: Plan, by: str) -> pd.DataFrame:
    """The column `by` may have another role too, such as the system's."""
    if not by or SLICE in rows:
        return rows
    header = plan.sheet.by_key.get(column_key(by), "")
    role = plan.roles.get(header) or PATTERN_FIELDS.get(column_key(by))
    if role not in rows or role == "score":
        raise UserError(
            f"{plan.sheet.name} has no column {by!r} to slice by. Its columns are "
            f"{quoted(list(plan.sheet.columns), 30)}. One of scores cannot be used.",
            field="by",
        )
    return sliced_by(rows, str(role))


def sliced_by(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """A vote is between two systems, and so in neither's slice."""
    cells = rows[column].astype(object)
    cells = cells.where(rows["opponent"] == "", "") if column == "system" else cells
    return rows.assign(**{SLICE: text_of(cells)})


def _unused(plans: Sequence[Plan]) -> Iterator[str]:
    by_reason: dict[str, dict[str, None]] = defaultdict(dict)
    for plan in (each for each in plans if each.sheet.tool != OURS):
        unread = (UNUSED,) if plan.known.questions else (UNUSED, "notes")
        for header in (each for each in plan.sheet.columns if plan.roles[each] in unread):
            reason = f"as {plan.sheet.tool} adds" if header in plan.sheet.roles else "with no role"
            by_reason["as you chose" if header in plan.chosen else reason][header] = None
    for reason, headers in by_reason.items():
        yield f"the column{'s' * (len(headers) > 1)} {quoted(list(headers), 30)}, {reason}"


def _shown_roles(plan: Plan) -> Mapping[str, str]:
    judges = [h for h in plan.known.judges if plan.roles.get(h) == RATER_SCORES]
    return plan.roles | dict.fromkeys(judges, JUDGE_SCORES)


def _details(plan: Plan) -> dict[str, str]:
    return {
        header: ", ".join(
            f"{word} {names[role]}" for role, word in _PREPOSITIONS.items() if role in names
        )
        for header, names in plan.names.items()
        if header not in names.values() and "entry" not in names
    }


def _recognised_as(plan: Plan) -> str:
    if plan.column("rater") in (FILE, SHEET):
        return "a table for each rater"
    if plan.sheet.tool:
        return f"an export of {plan.sheet.tool}"
    if plan.has_votes:
        return "a table of votes"
    if plan.has("score"):
        return "a table with a row for each score"
    names = next(iter(plan.names.values()), {})
    nouns = [role.replace("criterion", "question") for role in names if role in _PREPOSITIONS]
    return f"a table with a column for each {' and '.join(nouns)}" if nouns else ""
