"""Tables of scores for a study's responses, whose questions and items are known beforehand.

A table that has the study's own layout, long or with a column for each question, keeps its rows.
Any other is brought to a row for each score, as for an analysis.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from benchmark.core.rubric.answers import Answers
from benchmark.core.tables import NamedSource, Table, column_key
from benchmark.core.tables.header import NumberedRow, Spellings, match_columns
from benchmark.core.tables.roles import UNUSED, Reading, Roles, UnclearTable, match_roles
from benchmark.core.wording import listed
from ratings.formats.scores import contents, headers
from ratings.formats.scores.cells import refuse_near_twins
from ratings.formats.scores.columns import ColumnPlan, plan_as_chosen
from ratings.formats.scores.declared import DeclaredScales
from ratings.formats.scores.exports import recognised
from ratings.formats.scores.files import read_several
from ratings.formats.scores.melting import melted
from ratings.formats.scores.parts import check_parts
from ratings.formats.scores.readings import reading_of
from ratings.formats.scores.roles import OFFERED, QUESTION_SCORES
from ratings.formats.scores.score_columns import plan_columns
from ratings.formats.scores.sheets import Foreknown, RatingSheet, sheet_of
from ratings.formats.spellings import IN_RATING_TABLES, SHEET_COLUMNS, spellings_of
from ratings.formats.winners import ONE_HOT

_OF_A_QUESTION = "question:"
_ALSO_READ = spellings_of(
    *("entry", "free_text", "occasion", "side", "order", "strength", "question_scale", *ONE_HOT)
)


@dataclass(frozen=True)
class StudyQuestions:
    """What a table is read against. All are by key, which for a checklist's entry has a dot."""

    headings: Spellings
    """The key of each question and entry, with its title."""
    answers: Mapping[str, Answers]
    needs: Mapping[str, frozenset[str]]
    """For each dimension, the questions of which any one would score it."""
    items: frozenset[str]


def open_scores(
    files: Sequence[NamedSource],
    study: StudyQuestions,
    *,
    spellings: Spellings,
    roles: Roles | None,
    judges: frozenset[str] | None,
) -> tuple[list[Table], Reading]:
    """Tables whose columns are named by role or by question. With no `judges`, all raters are."""
    by_column = {column_key(key): titles for key, titles in study.headings.items()}
    frames = read_several(files, {**by_column, **spellings})
    sheets = [recognised(sheet_of(frame)) for frame in frames]
    offered = _offered(study)
    all_headers = [header for sheet in sheets for header in sheet.cells]
    chosen = match_roles(roles, all_headers, offered, listed([file.name for file in files], 3))
    plans = [_plan(sheet, study, spellings, chosen, judges) for sheet in sheets]
    reading = replace(reading_of(plans), offered=offered)
    if questions := [question for plan in plans for question in plan.questions]:
        raise UnclearTable(questions[0], reading)
    check_parts(plans)
    rows = [melted(plan) for plan in plans]
    if raters := [each["rater"].astype(object) for each in rows if "rater" in each]:
        refuse_near_twins(pd.concat(raters), listed([sheet.name for sheet in sheets], 3), "rater")
    return list(map(_table_of, rows)), reading


def _offered(study: StudyQuestions) -> dict[str, str]:
    own = {_OF_A_QUESTION + key: f"Scores on {key}" for key in study.headings}
    general = {role: label for role, label in OFFERED.items() if role != QUESTION_SCORES}
    return own | {"notes": "Notes"} | general


def _plan(
    sheet: RatingSheet,
    study: StudyQuestions,
    spellings: Spellings,
    chosen: Roles,
    judges: frozenset[str] | None,
) -> ColumnPlan:
    scales = {key: answers.scale for key, answers in study.answers.items() if answers.is_scored}
    titled = {title: scales[key] for key in scales for title in study.headings.get(key, ())}
    raters = _named_like_models(sheet) if judges is None else judges
    known = Foreknown(DeclaredScales(None, titled | scales), raters, study.items)
    presets = {header: role for header, role in sheet.roles.items() if role != QUESTION_SCORES}
    plan = plan_as_chosen(replace(sheet, roles=presets), known, chosen)
    _match_by_name(plan, study, spellings)
    if plan.of_scores or (scales and _has_another_layout(plan, study)):
        named = {header: role for header, role in plan.roles.items() if role in ("rater", "notes")}
        return plan_columns(replace(sheet, roles={**named, **sheet.roles}), known, chosen)
    _ask_what_is_lacking(plan, study)
    plan.roles |= dict.fromkeys(plan.free, UNUSED)
    return plan


def _named_like_models(sheet: RatingSheet) -> frozenset[str]:
    grid = next(iter(headers.grids_in(list(sheet.cells))), {})
    names = (name for header in sheet.cells for name in grid.get(header, [header]))
    return frozenset(filter(headers.may_name_a_model, names))


def _match_by_name(plan: ColumnPlan, study: StudyQuestions, spellings: Spellings) -> None:
    """A question's key beats a column's spelling, as for a question called `label`."""
    keys = {column_key(key): key for key in study.headings}
    wanted = {column: study.headings[key] for column, key in keys.items()}
    wanted = {**wanted, **{k: v for k, v in _ALSO_READ.items() if k not in keys}, **spellings}
    given = {column_key(role.removeprefix(_OF_A_QUESTION)) for role in plan.roles.values()}
    free = plan.free
    found = match_columns(free, {name: own for name, own in wanted.items() if name not in given})
    for at, name in found.items():
        is_a_question = name in keys and name not in spellings
        plan.roles[free[at]] = _OF_A_QUESTION + keys[name] if is_a_question else name
    case = plan.column("cluster")
    if case and not any(map(plan.has, ("item", "system", "system_a"))):
        plan.roles[case] = "item"


def _questions_with_columns(plan: ColumnPlan, study: StudyQuestions) -> set[str]:
    roles = set(plan.roles.values())
    return {key for key in study.headings if {_OF_A_QUESTION + key, column_key(key)} & roles}


def _has_another_layout(plan: ColumnPlan, study: StudyQuestions) -> bool:
    if plan.has_votes or plan.has("score") or _questions_with_columns(plan, study):
        return False
    found = [
        each for each in plan.free if contents.holds_scores(plan.sheet, each, plan.known.scales)
    ]
    if not (plan.has("item") or plan.has("cluster")):
        return bool(found) and (plan.has("rater") or plan.sheet.is_a_survey)
    if plan.has("rater"):
        return False
    is_one_question = len(study.answers) == 1 and len(found) > 1
    return plan.has("criterion") or is_one_question or any(headers.grids_in(found))


def _ask_what_is_lacking(plan: ColumnPlan, study: StudyQuestions) -> None:
    read = {key.partition(".")[0] for key in _questions_with_columns(plan, study)}
    is_long = plan.has("score") and (
        plan.has("criterion") or (len(study.answers) == 1 and not read)
    )
    if not (plan.has_votes or is_long):
        _ask_about_unread_scores(plan, study, read)
        if not read:
            plan.questions.append(
                f"{plan.sheet.name} needs the columns 'criterion' and 'score', or a column for "
                f"each question: {listed(list(study.answers), 12)}."
            )
    if not (plan.has("item") or plan.has("cluster")):
        plan.ask_for("item")


def _ask_about_unread_scores(plan: ColumnPlan, study: StudyQuestions, read: set[str]) -> None:
    """A column such as `clarty` would silently leave a question unscored."""
    unscored = [key for key, needs in study.needs.items() if not needs & read]
    described = {*IN_RATING_TABLES, *SHEET_COLUMNS}
    unread = [
        header
        for header in plan.free
        if column_key(header) not in described
        and (headers.is_unnamed(header) or not headers.is_bookkeeping(header))
    ]
    score = plan.column("score")
    for header in [*unread, *([score] if score and read else [])]:
        is_alike = contents.looks_like_scores(plan.sheet, header)
        for key in unscored:
            answers, said = study.answers[key], plan.sheet.said_in(header)
            if answers.is_scored and (
                is_alike or any(answers.read_imported(text) is not None for text in said)
            ):
                plan.ask(
                    [header],
                    f"the column {header[:80]!r} seems to hold scores but is no question, and "
                    f"{key!r} has no column. Give it its role, or leave it unused.",
                )
                break


def _table_of(rows: pd.DataFrame) -> Table:
    rows = rows.sort_index(kind="stable")
    columns = [column_key(role.removeprefix(_OF_A_QUESTION)) for role in rows.columns]

    def numbered() -> Iterator[NumberedRow]:
        for number, *cells in rows.itertuples(name=None):
            yield number, cells

    return Table(rows.attrs["name"], columns, columns, numbered())
