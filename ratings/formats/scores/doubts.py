"""Columns whose role would be a guess that changes a figure. Each gets a question."""

from benchmark.core.tables import column_key
from benchmark.core.tables.roles import UNUSED
from ratings.formats.scores import contents, headers, label_studio, surveys
from ratings.formats.scores.columns import ColumnPlan
from ratings.formats.scores.peers import Peers
from ratings.formats.scores.resemblance import ScoreColumns, describes
from ratings.formats.scores.roles import QUESTION_SCORES, RATER_SCORES

_CHOOSE = "Give it its role, or leave it unused."
_DESCRIBING = {"system": "the item's system", "length": "the item's length"}


def ask_about_a_long_table(plan: ColumnPlan) -> None:
    """With no criterion, a second column of scores would silently go missing."""
    score = plan.column("score")
    if score is None or score in plan.chosen or plan.has("criterion") or plan.has_votes:
        return
    others = [
        header
        for header in plan.free
        if _may_be_scores(plan, header) and not _is_beside_a_score(header)
    ]
    if others:
        plan.ask(
            [score, *others],
            f"both {score[:60]!r} and {others[0][:60]!r} seem to hold scores. Are they two "
            f"{'questions' if plan.has('rater') else 'raters'}, or is one of them the score? "
            "Give each its role.",
        )


def _may_be_scores(plan: ColumnPlan, header: str) -> bool:
    if headers.is_a_remark(header):
        return _is_scores(plan, header)
    is_asked = plan.known.has_question(header) or bool(headers.questions_in(header))
    owners = filter(None, map(plan.column, ("item", "rater")))
    if not is_asked and any(describes(plan.sheet, header, owner) for owner in owners):
        return False
    return contents.is_mostly_on_the_scale(plan.sheet, header, plan.known.scales) or (
        is_asked and contents.looks_like_scores(plan.sheet, header)
    )


def _is_beside_a_score(header: str) -> bool:
    is_other = headers.is_bookkeeping(header) or headers.is_an_aside(header)
    is_derived = headers.is_only_a_summary(header) or headers.is_a_conclusion(header)
    return is_other or is_derived or headers.is_a_tally(header) or not column_key(header)


def ask_about_a_wide_table(plan: ColumnPlan) -> None:
    _ask_about_known_names(plan)
    own = [header for header in plan.of_scores if plan.roles[header] == RATER_SCORES]
    columns = ScoreColumns(plan.sheet, own, plan.known.scales)
    _ask_about_unread_scores(plan, columns)
    settled = {*plan.chosen, *plan.sheet.roles}
    guessed = [header for header in plan.of_scores if header not in settled]
    if levels := contents.columns_of_levels(plan.sheet, guessed):
        plan.ask(
            levels,
            f"are {levels[0][:60]!r} and {levels[1][:60]!r} levels of one question? Each holds "
            "only its own number. Put the question's scores in one column.",
        )
    peers = Peers(plan, columns)
    amounts = {header for header in guessed if contents.holds_amounts(plan.sheet, header)}
    for header in guessed:
        names = plan.names[header]
        doubt = ""
        if "rater" in names and names["rater"] not in plan.known.raters:
            doubt = peers.doubt_as_a_rater(header, names["rater"])
        if "criterion" in names and not plan.known.has_question(names["criterion"]):
            doubt = doubt or _doubt_as_a_question(plan, header, names["criterion"])
        if "item" in names and names["item"] not in plan.known.items:
            is_other = headers.is_only_a_summary(names["item"]) or headers.is_an_aside(header)
            doubt = doubt or ("one more item? Its name says otherwise" if is_other else "")
        is_odd = header in amounts and len(amounts) < len(guessed)
        if is_odd and not columns.follows_the_others(header):
            doubt = doubt or "a column of scores? Its cells have a unit, as amounts do"
        if doubt:
            plan.ask([header], f"is {header[:80]!r} {doubt}. {_CHOOSE}")


def _ask_about_known_names(plan: ColumnPlan) -> None:
    """A rater called "model", or a criterion called "length", would silently go missing."""
    sheet = plan.sheet
    for role, meaning in _DESCRIBING.items():
        header = plan.column(role)
        if header and header not in plan.chosen and _is_scores(plan, header):
            plan.ask([header], f"does {header!r} hold scores, as it seems, or {meaning}? {_CHOOSE}")
    rater, item = plan.column("rater"), plan.column("item")
    if not (rater and item) or rater in (*plan.chosen, *sheet.roles):
        return
    if _is_scores(plan, rater) and len(sheet.said_in(rater)) > 1 and not sheet.repeats(item):
        plan.ask([rater], f"does {rater!r} name the raters, or hold one's scores? {_CHOOSE}")


def _is_scores(plan: ColumnPlan, header: str) -> bool:
    return contents.is_on_the_scale(plan.sheet, header, plan.known.scales)


def _ask_about_unread_scores(plan: ColumnPlan, columns: ScoreColumns) -> None:
    """A rater who writes "Good" or "4/5" would silently go missing."""
    if not plan.of_scores:
        return
    siblings = {headers.words_of(header) for header in plan.of_scores} - {()}
    in_order = list(plan.sheet.cells)
    among_scores = set(in_order[in_order.index(plan.of_scores[0]) :])
    for header in plan.free:
        said = plan.sheet.said_in(header)
        if not said or headers.is_a_remark(header) or headers.is_bookkeeping(header):
            continue
        if headers.is_an_aside(header) and not plan.column("rater"):
            continue
        is_a_sibling = headers.words_of(header) in siblings or header in plan.known.raters
        is_worded = header in among_scores and _may_be_levels(plan, header, columns)
        if is_a_sibling or is_worded or contents.looks_like_scores(plan.sheet, header):
            plan.ask(
                [header],
                f"does {header[:80]!r} hold scores? Cells such as {said[0][:40]!r} are not on the "
                "scale. Write them as the scale has them, or leave the column unused.",
            )


def _may_be_levels(plan: ColumnPlan, header: str, columns: ScoreColumns) -> bool:
    """A few words that no list of ours has, under what may be a rater's name."""
    most = max((scale.size for scale in plan.known.scales.all), default=0)
    is_a_name = headers.names_a_rater(header) or not headers.has_a_listed_word(header)
    is_few = 2 < len(plan.sheet.said_in(header)) <= most
    return is_a_name and is_few and columns.are_followed_in_words(header)


def _doubt_as_a_question(plan: ColumnPlan, header: str, name: str) -> str:
    if headers.is_only_a_summary(name) or headers.is_bookkeeping(name):
        return "one more question? Its name says otherwise"
    if plan.roles[header] != QUESTION_SCORES and headers.is_an_aside(name):
        return "on one more question? It could be a note on the score"
    item = plan.column("item")
    if plan.sheet.tool == label_studio.TOOL and item and plan.sheet.repeats(item):
        pairs = set(zip(plan.sheet.codes(item), plan.sheet.codes(header), strict=True))
        if len(pairs) == len(plan.sheet.said_in(item)):
            return "a question? Every annotator of a task has the same, as with the task's data"
    return ""


def ask_about_the_cases(plan: ColumnPlan) -> None:
    """Responses to one prompt that count as cases of their own make the intervals too narrow."""
    item, system = plan.column("item"), plan.column("system")
    if not (item and system) or plan.has("cluster") or plan.has_votes or plan.sheet.is_ours:
        return
    for header in plan.free:
        may_be = headers.is_bookkeeping(header) or not _is_beside_a_score(header)
        if may_be and contents.groups_the_systems(plan.sheet, header, item, system):
            plan.ask(
                [header],
                f"does {header[:80]!r} name the case? The systems' items share its cells, and "
                "items of one case do not count as independent. Make it the case, or leave it "
                "unused.",
            )
            return


def ask_about_the_items(plan: ColumnPlan) -> None:
    """An `id` that numbers the rows would leave no item with two raters."""
    sheet = plan.sheet
    item, case, rater = map(plan.column, ("item", "cluster", "rater"))
    if not (item and case and rater) or column_key(item) != "id" or plan.has_votes:
        return
    if sheet.is_ours or item in (*plan.chosen, *sheet.roles) or sheet.repeats(item):
        return
    unit = filter(None, map(plan.column, ("cluster", "system", "criterion")))
    if len(sheet.said_in(rater)) > 1 and sheet.repeats(*unit):
        plan.ask(
            [item],
            f"does {item!r} name the items, or only number the rows? No two rows share it. Make "
            f"it the item, or leave it unused if {case[:60]!r} names the items.",
        )


def ask_about_the_respondents(plan: ColumnPlan) -> None:
    """Where each submission counts as a rater, one who answered twice would count twice."""
    sheet, rater = plan.sheet, plan.column("rater")
    if not sheet.is_a_survey or rater in plan.chosen:
        return
    if plan.has("rater") and not (rater and surveys.numbers_the_submissions(rater)):
        return
    for header in surveys.columns_of_names(sheet):
        is_open = plan.roles.get(header) == UNUSED and header not in plan.chosen
        if is_open and (name := surveys.repeated_name(sheet, header)):
            plan.ask(
                [header],
                f"does {header[:80]!r} name the raters? {name[:60]!r} is in several rows, and some "
                "rows have no name. Fill those in, or leave it unused to count each row as a "
                "rater.",
            )
            return
