"""Proposing a role for each column that the mapping says nothing about.

A column has the role of which its header is an alias, or that its tool gives it. If none is then
the score, the table is wide: see `wide_tables`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from benchmark.core.tables.header import column_key
from benchmark.core.tables.json_rows import KEY
from benchmark.core.tables.mapping import PLACES, ROW
from benchmark.core.tables.reading import UNDECIDED, UNUSED
from benchmark.core.tables.sheets import Sheet
from benchmark.core.wording import quoted
from ratings.formats.scores import wide_tables
from ratings.formats.scores.plan import Known, Plan, names_an_id
from ratings.formats.scores.roles import OF_QUESTION, OF_VOTES, holds_scores
from ratings.formats.scores.tools import OURS, SURVEYS
from ratings.formats.spellings import (
    IN_JUDGE_TABLES,
    IN_LONG_TABLES,
    IN_RATING_TABLES,
    IN_VOTE_TABLES,
    ONE_HOT,
    ORDERS,
    RESPONDENTS,
    SHEET_COLUMNS,
    spellings_of,
)

_UNNAMED = ("", "column_1", "unnamed_0", "index")
_PEOPLE = (*RESPONDENTS, "name", "judge", "expert")
_NOUNS = {"criterion": "question", "cluster": "case"}


def by_their_names(sheet: Sheet, known: Known, chosen: Mapping[str, str]) -> Plan:
    """With the roles that were chosen, the tool's, and those of aliases."""
    single = Counter(role for role in chosen.values() if role != UNUSED and not holds_scores(role))
    preset = {header: UNUSED if role in single else role for header, role in sheet.roles.items()}
    plan = Plan(sheet, known, chosen, preset | dict(chosen))
    for role in (role for role, count in single.items() if count > 1):
        both = [header for header in chosen if chosen[header] == role]
        plan.ask([], f"only one column can be the {role}, not {quoted(both)}.")
    for place in (each for each in PLACES if holds_scores(chosen.get(each, ""))):
        plan.ask([place], f"{place!r} holds no scores. It can name a rater, an item or a question.")
    if plan.roles.get(KEY) == UNDECIDED:
        names = quoted(sheet.columns[KEY].texts, 3)
        plan.ask([], f"are {names} raters or items? Give the column {KEY!r} that role.")
    plan.roles |= _of_a_studys_questions(plan)
    plan.roles |= _of_votes(plan) or plan.matched(_aliases(plan))
    plan.roles |= plan.matched(spellings_of("notes"))
    if not (plan.has_votes or plan.has("item")):
        _find_the_items(plan)
    if not plan.has("rater"):
        _find_the_respondents(plan)
    plan.roles |= dict.fromkeys(filter(names_an_id, plan.free), UNUSED)
    if plan.has("score") or plan.has_votes:
        plan.roles |= plan.matched(IN_LONG_TABLES)
    if plan.has("rater_kind") and plan.has("occasion") and sheet.tool != OURS:  # a study's export
        plan.roles |= plan.matched({"weight": ()})
    return plan


def finish(plan: Plan, patterns: Sequence[str], part: str) -> None:
    """`part` is the place that tells this sheet from the others, if there are any."""
    if not (plan.has("score") or plan.has_votes):
        wide_tables.name_the_scores(plan, patterns, part)
    elif plan.of_scores:
        single, other = plan.columns("score", "winner", *ONE_HOT)[0], plan.of_scores[0]
        problem = (
            f"{single!r} cannot be the one column of scores, since {other!r} holds scores too."
        )
        plan.ask([single], f"{problem} Give them the same role.")
    if not plan.has("rater") and plan.sheet.tool in SURVEYS and not plan.column("item"):
        plan.roles.setdefault(ROW, "rater")
    elif not plan.has("rater") and part and part not in plan.roles:
        plan.roles[part] = "rater"
    if not plan.has_votes:
        _require_the_rest(plan)
    plan.roles |= dict.fromkeys(plan.free, UNUSED)


def _of_a_studys_questions(plan: Plan) -> dict[str, str]:
    """In a wide table a question's key beats an alias, as for a question called `label`."""
    known, found = plan.known, {*plan.roles.values(), *plan.matched(IN_VOTE_TABLES).values()}
    roles = {h: UNUSED for h in plan.free if known.questions and column_key(h) in SHEET_COLUMNS}
    if {"criterion", "score"} <= found or {"system_a", "winner"} <= found:
        return roles
    keys = {header: known.questions.get(column_key(header)) for header in plan.free}
    asked = {h: OF_QUESTION + k for h, k in keys.items() if k and k not in ("item", "rater")}
    return roles | {header: role for header, role in asked.items() if role not in found}


def _aliases(plan: Plan) -> dict[str, Sequence[str]]:
    aliases = {**IN_RATING_TABLES, **spellings_of("turn"), **plan.known.spellings}
    if plan.of_scores:
        del aliases["score"]
    return aliases | (spellings_of("system_a", "system_b") if plan.has(*OF_VOTES) else {})


def _of_votes(plan: Plan) -> dict[str, str]:
    """The roles in a table of votes, or nothing if it is none."""
    aliases = {**IN_VOTE_TABLES, **plan.known.spellings}
    if plan.known.questions and not plan.known.spellings:
        aliases["rater"] = [each for each in aliases["rater"] if each != "judge"]
    found = plan.matched(aliases)
    if "winner" not in (plan.roles | found).values():
        found = plan.matched(aliases | dict.fromkeys(ONE_HOT, ()))
    columns = {role: plan.sheet.column(header) for header, role in (plan.roles | found).items()}
    outcomes = ["winner"] if "winner" in columns else list(ONE_HOT)
    if plan.of_scores or not columns.keys() >= set(outcomes):
        return {}
    scales = plan.known.scales.all
    expects_scores = scales and not any(scale.form for scale in scales)
    if expects_scores and not ({"system_a", "system_b"} <= columns.keys() or plan.has_votes):
        return {}
    if "score" in columns and not any(columns[each].said for each in outcomes):
        return {}
    orders = plan.matched({"order": ()})
    said = {column_key(text) for header in orders for text in plan.sheet.columns[header].said}
    return found | (orders if said & ORDERS.keys() else {})


def _find_the_items(plan: Plan) -> None:
    case, first = plan.column("cluster"), next(iter(plan.sheet.columns))
    if case and (plan.has("system") or case in plan.chosen):
        return
    if _names_the_items(plan, first):
        plan.roles[first] = "item"
    elif case:
        plan.roles[case] = "item"


def _names_the_items(plan: Plan, first: str) -> bool:
    """Whether the first column of a wide table plainly holds neither scores nor raters."""
    sheet, scales, key = plan.sheet, plan.known.scales, column_key(first)
    if plan.has("score") or sheet.tool in SURVEYS or plan.roles.get(first, "cluster") != "cluster":
        return False
    cells, others = sheet.columns[first], [header for header in plan.free if header != first]
    if key in _UNNAMED:
        return not (plan.has("rater") or any(column_key(each) in RESPONDENTS for each in others))
    if key in RESPONDENTS and (plan.has("cluster") or cells.has_repeats):
        return False
    if key in _PEOPLE and wide_tables.is_a_series_of_items(plan, others):
        return False
    is_a_count = not cells.has_repeats and all(len(cells) > s.size + 1 for s in scales.all)
    return is_a_count or plan.share_on_the_scale(first) < 0.5


def _find_the_respondents(plan: Plan) -> None:
    """Where each item has one row, a `user_id` is rather the author of what was rated."""
    has_items_across = not (plan.has("item", "cluster") or plan.has_votes)
    found = plan.matched({"rater": _PEOPLE if has_items_across else RESPONDENTS})
    unit = map(plan.sheet.column, plan.columns("item", "system", "criterion"))
    is_long = plan.has_votes or plan.has("score") or plan.known.questions or not plan.column("item")
    if found and (is_long or len(set(zip(*unit, strict=True))) < len(plan.sheet.numbers)):
        plan.roles |= found


def _require_the_rest(plan: Plan) -> None:
    found = f"Its columns are {quoted(list(plan.sheet.columns))}."
    for header in plan.of_scores:
        for role in plan.names.get(header, {}).keys() - {"rater_kind", "entry"}:
            if column := plan.column(role):
                both = f"both the column {column[:60]!r} and the header {header[:60]!r}"
                noun = _NOUNS.get(role, role)
                plan.ask([column], f"{both} name the {noun}. Give one of them another role.")
    if not (plan.has("score") or plan.of_scores):
        way_on = "Say which holds the scores, or check the scale."
        plan.ask([], f"there is no 'score' column. {way_on} {found}")
    if not plan.has("item", "cluster"):
        wide_tables.ask_for_the_items(plan, [], found)
    judges = [each for each in plan.spare if column_key(each) in IN_JUDGE_TABLES["rater"]]
    if not plan.has("rater") and (judges or not plan.known.questions):
        plan.ask(judges, f"there is no 'rater' column. Give one that role. {found}")
