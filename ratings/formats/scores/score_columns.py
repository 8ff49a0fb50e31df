"""Which of the other columns hold scores, and what their headers name."""

from collections.abc import Callable, Collection, Sequence

from benchmark.core.errors import UserError
from benchmark.core.tables.roles import UNUSED, Roles
from ratings.formats.scores import contents, doubts, headers, surveys
from ratings.formats.scores.cells import some
from ratings.formats.scores.columns import ColumnPlan, start_plan
from ratings.formats.scores.declared import no_scale
from ratings.formats.scores.headers import Halves
from ratings.formats.scores.roles import (
    ITEM_QUESTION,
    ITEM_SCORES,
    JUDGE_SCORES,
    NAMED_BY_HEADER,
    QUESTION_ITEM,
    QUESTION_RATER,
    QUESTION_SCORES,
    QUESTION_VOTES,
    RATER_QUESTION,
    RATER_SCORES,
)
from ratings.formats.scores.sheets import Foreknown, RatingSheet
from ratings.formats.winners import ONE_HOT

_FOLLOWED_AS = {JUDGE_SCORES: RATER_SCORES, QUESTION_VOTES: QUESTION_SCORES}
Naming = Callable[[ColumnPlan, Collection[str], Collection[str]], bool]


def plan_columns(sheet: RatingSheet, known: Foreknown, chosen: Roles) -> ColumnPlan:
    plan = start_plan(sheet, known, chosen)
    if plan.of_scores and (plan.has("score") or plan.has_votes):
        single = next(filter(None, map(plan.column, ("score", "winner", *ONE_HOT))))
        raise UserError(
            f"{sheet.name}: {single!r} cannot be the one column of scores, since "
            f"{plan.of_scores[0]!r} holds scores too. Give them the same role."
        )
    if plan.has("score") or plan.has_votes:
        doubts.ask_about_a_long_table(plan)
    else:
        _find_the_scores(plan)
        _name_the_scores(plan)
        doubts.ask_about_a_wide_table(plan)
    if not (plan.questions or plan.has_votes):
        _require_the_rest(plan)
    doubts.ask_about_the_items(plan)
    doubts.ask_about_the_respondents(plan)
    doubts.ask_about_the_cases(plan)
    plan.roles |= dict.fromkeys(plan.free, UNUSED)
    return plan


def _find_the_scores(plan: ColumnPlan) -> None:
    sheet, scales = plan.sheet, plan.known.scales
    if not scales.all and QUESTION_VOTES not in plan.roles.values():
        raise no_scale()
    found = [
        header
        for header in plan.free
        if contents.holds_scores(sheet, header, scales) and not _is_plainly_none(plan, header)
    ]
    settled = {_FOLLOWED_AS.get(plan.roles[each], plan.roles[each]) for each in plan.of_scores}
    if not found:
        return
    if len(settled) > 1:
        plan.ask(found, f"what do the columns {some(found)} hold? Give each its role.")
    elif settled:
        plan.roles |= dict.fromkeys(found, settled.pop())
    elif not (plan.has("item") or plan.has("cluster")):
        _as_items(plan, found)
    elif not (plan.has("rater") or sheet.is_a_survey):
        _as_raters(plan, found)
    elif not plan.has("criterion"):
        plan.roles |= dict.fromkeys(found, QUESTION_SCORES)


def _is_plainly_none(plan: ColumnPlan, header: str) -> bool:
    """It is off the scale, and its name or unit says why, as with `seconds` or `70B`."""
    if header in plan.known.raters or plan.known.has_question(header):
        return False
    sheet, scales = plan.sheet, plan.known.scales
    if headers.is_bookkeeping(header) or headers.is_only_a_summary(header):
        return not contents.is_on_the_scale(sheet, header, scales)
    is_of_amounts = contents.holds_amounts(sheet, header)
    return is_of_amounts and not any(map(scales.holds, sheet.said_in(header)))


def _as_items(plan: ColumnPlan, found: list[str]) -> None:
    if not (plan.has("rater") or plan.sheet.is_a_survey or plan.sheet.part):
        return
    if loops := surveys.loops_in(plan.sheet, found):
        plan.roles |= dict.fromkeys(found, ITEM_QUESTION)
        _name_by_halves(plan, found, loops, ITEM_QUESTION)
    elif _are_items(plan, found, ()):
        plan.roles |= dict.fromkeys(found, ITEM_SCORES)
    elif not _as_a_grid(plan, found, _are_items, (ITEM_QUESTION, QUESTION_ITEM), "an item"):
        plan.ask(
            found,
            f"no column names the items. Does each of {some(found)} hold the scores of one item? "
            "If so, give one of them that role. If not, say which column names the items.",
        )


def _as_raters(plan: ColumnPlan, found: list[str]) -> None:
    if _as_a_grid(plan, found, _are_raters, (RATER_QUESTION, QUESTION_RATER), "a rater"):
        return
    is_asked = [_is_a_question(plan, header) for header in found]
    are_raters = plan.has("criterion") or any(_is_a_rater(plan, header) for header in found)
    if not plan.sheet.part or are_raters:
        plan.roles |= dict.fromkeys(found, RATER_SCORES)
    elif any(is_asked):
        plan.roles |= dict.fromkeys(found, QUESTION_SCORES)
    else:
        plan.ask(
            found,
            f"are {some(found)} questions, which {plan.sheet.part[:60]!r} answered, or are they "
            "raters? Give one of them its role.",
        )


def _as_a_grid(
    plan: ColumnPlan, found: list[str], names: Naming, roles: tuple[str, str], what: str
) -> bool:
    """Whether the headers hold two names each. `roles` are for either order of the two."""
    if plan.has("criterion") or set(found) <= plan.known.raters:
        return False
    grids = [grid for grid in headers.grids_in(found) if not _numbers_the_raters(grid)]
    if len(grids) == 1:
        [grid] = grids
        firsts, seconds = (set(side) for side in zip(*grid.values(), strict=True))
        orders = names(plan, firsts, seconds), names(plan, seconds, firsts)
        if orders[0] != orders[1]:
            role = roles[orders.index(True)]
            plan.roles |= dict.fromkeys(found, role)
            _name_by_halves(plan, found, grid, role)
            return True
    if grids:
        header, (first, second) = next(iter(grids[0].items()))
        plan.ask(
            found,
            f"{header[:80]!r} seems to hold two names, as the headers beside it do. Is {what} "
            f"named by {first[:60]!r}, by {second[:60]!r} or by the whole? Give the column its "
            "role.",
        )
    return bool(grids)


def _numbers_the_raters(grid: Halves) -> bool:
    """As expert_1, expert_2, crowd_1 and crowd_2 do."""
    return all(
        (headers.names_a_kind_of_rater(first) and (second.isdigit() or len(second) == 1))
        or (headers.names_a_model(header) and second[0].isdigit())
        for header, (first, second) in grid.items()
    )


def _is_a_rater(plan: ColumnPlan, name: str) -> bool:
    return name in plan.known.raters or headers.names_a_rater(name)


def _is_a_question(plan: ColumnPlan, name: str) -> bool:
    return plan.known.has_question(name) or headers.names_a_question(name)


def _may_be_a_system(plan: ColumnPlan, name: str) -> bool:
    words = headers.words_of(name)
    if _is_a_rater(plan, name) or _is_a_question(plan, name):
        return False
    is_unnamed = len(words) == 0 or len(words[0]) == 1
    is_of_a_response = bool(
        {
            "model",
            "system",
            "response",
            "answer",
            "output",
            "left",
            "right",
            "baseline",
            "old",
            "new",
        }
        & set(words)
    )
    return (
        is_unnamed
        or is_of_a_response
        or headers.may_name_a_model(name)
        or headers.is_bookkeeping(name)
    )


def _are_raters(plan: ColumnPlan, these: Collection[str], others: Collection[str]) -> bool:
    """Whether `these` are plainly raters, and the `others` questions."""
    if any(_is_a_question(plan, name) for name in these):
        return False
    if any(_is_a_rater(plan, name) or _may_be_a_system(plan, name) for name in others):
        return False
    if any(_is_a_rater(plan, name) for name in these):
        return True
    is_asked = any(_is_a_question(plan, name) for name in others)
    return is_asked and not any(_may_be_a_system(plan, name) for name in these)


def _are_items(plan: ColumnPlan, these: Collection[str], others: Collection[str]) -> bool:
    if set(these) <= plan.known.items or all(map(headers.names_an_item, these)):
        return True
    if not others or any(_is_a_question(plan, name) for name in these):
        return False
    is_worded = all(plan.known.has_question(name) or headers.questions_in(name) for name in others)
    return is_worded and headers.is_a_series(list(these))


def _name_the_scores(plan: ColumnPlan) -> None:
    unnamed = [header for header in plan.of_scores if header not in plan.names]
    for role, named in NAMED_BY_HEADER.items():
        own = [header for header in unnamed if plan.roles[header] == role]
        if own and len(named) == 2:
            halves = surveys.loops_in(plan.sheet, own) or headers.cut_in_two(own)
            _name_by_halves(plan, own, halves, role)
        else:
            plan.names |= {header: {named[0]: header} for header in own}


def _name_by_halves(plan: ColumnPlan, columns: Sequence[str], halves: Halves, role: str) -> None:
    for header in columns:
        if header in halves:
            plan.names[header] = dict(zip(NAMED_BY_HEADER[role], halves[header], strict=True))
        else:
            plan.ask(
                [header],
                f"what does {header[:80]!r} hold? It lacks the two names that the other headers "
                "of scores have. Give it another role, or leave it unused.",
            )


def _require_the_rest(plan: ColumnPlan) -> None:
    sheet = plan.sheet
    columns = {role: header for header, role in plan.roles.items()}
    for header in plan.of_scores:
        for role in NAMED_BY_HEADER[plan.roles[header]]:
            if (column := columns.get(role)) is not None:
                plan.ask(
                    [column],
                    f"both the column {column[:60]!r} and the header {header[:60]!r} name the "
                    f"{role}. Give one of them another role.",
                )
                return
    is_one_rater_a_row = sheet.is_a_survey and not (plan.column("item") or plan.has("cluster"))
    if not (plan.has("item") or plan.has("cluster")):
        plan.ask_for("item")
    elif not (plan.has("score") or plan.of_scores):
        plan.ask_for("score")
    elif not (plan.has("rater") or sheet.part or is_one_rater_a_row):
        plan.ask_for("rater")
