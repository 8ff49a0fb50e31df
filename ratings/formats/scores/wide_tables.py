"""The one rule for wide tables.

Each column that has no other role, and most of whose cells are on the scale, holds scores. Its
header names what the table still lacks: the item, or else the rater, or else the question. Headers
that hold two names each, both of which recur, name two of those.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from benchmark.core.tables.choosing import check_pattern, split_headers, waste_of
from benchmark.core.tables.header import JOINED
from benchmark.core.tables.mapping import ROW
from benchmark.core.wording import quoted
from ratings.formats.scores import roles
from ratings.formats.scores.declared import no_scale
from ratings.formats.scores.plan import Plan
from ratings.formats.scores.tools import MTURK, QUALTRICS, SURVEYS
from ratings.formats.spellings import names_a_model

Halves = dict[str, tuple[str, str]]

_BETWEEN = (JOINED, " - ", " – ", ":", "|", "/", "__", "_", ".", "-", " ")
_PATTERNS = ("{a} #{b}", "{a}[{b}]", "{a}({b})", *(f"{{a}}{sign}{{b}}" for sign in _BETWEEN))
_RUN_TOGETHER = re.compile(r"([^\W\d_]{1,20}\d+)([^\W\d_].*)")  # R1Q1
_LOOPED = re.compile(r"(\d+)[_ ](.+)")  # Qualtrics heads a looped question with the loop's number
_FOLLOWED_AS = {roles.JUDGE_SCORES: roles.RATER_SCORES, roles.QUESTION_VOTES: roles.QUESTION_SCORES}


def name_the_scores(plan: Plan, patterns: Sequence[str], part: str) -> None:
    """Give the columns of scores their roles, and read their headers' names."""
    scales = plan.known.scales
    if not (scales.all or plan.has(*roles.OF_VOTES)):
        raise no_scale()
    found = [each for each in plan.free if plan.share_on_the_scale(each) >= 0.5]
    given = {_FOLLOWED_AS.get(plan.roles[each], plan.roles[each]) for each in plan.of_scores}
    if patterns:
        _follow_the_patterns(plan, found, patterns)
    elif any(role.startswith(roles.OF_QUESTION) for role in given):
        pass  # what else holds scores is asked about, if a question lacks a column
    elif len(given) > 1 and found:
        plan.ask(found, f"what do the columns {quoted(found)} hold? Give each its role.")
    elif found:
        role = given.pop() if given else _role_by_the_rule(plan, found, part)
        plan.roles |= dict.fromkeys(found, role)
    for role in dict.fromkeys(map(plan.roles.__getitem__, plan.of_scores)):
        unread = [h for h in plan.of_scores if plan.roles[h] == role and h not in plan.names]
        _read_the_names(plan, role, unread)


def _follow_the_patterns(plan: Plan, found: Sequence[str], patterns: Sequence[str]) -> None:
    chosen = [each for each in plan.of_scores if plan.roles[each] == roles.BY_PATTERN]
    left = [*chosen, *found]
    for pattern in patterns:
        check_pattern(pattern, roles.PATTERN_FIELDS)
        for header, fields in split_headers(left, pattern).items():
            names = {roles.PATTERN_FIELDS[field]: name for field, name in fields.items()}
            if judge := names.pop("judge", ""):
                names |= {"rater": judge, "rater_kind": "judge"}
            plan.roles[header], plan.names[header] = roles.BY_PATTERN, names
        left = [each for each in left if each not in plan.names]
    if left:
        problem = f"{quoted(left)} hold scores, but do not fit the pattern."
        plan.ask(left, f"{problem} Change it, or give them their roles.", field="pattern")


def _role_by_the_rule(plan: Plan, found: list[str], part: str) -> str:
    """Empty if it had to ask."""
    if plan.sheet.above and any(re.search(r" #\d+$", each) for each in found):
        problem = "titles repeat, and there is a row above them."
        return _ask_for_the_header(plan, found, problem, "2, if the first two are")
    if _is_a_row_of_scores(plan, found):
        problem = "its first row seems to hold scores, and no titles."
        return _ask_for_the_header(plan, found, problem, "0, or 1 if it is")
    if not plan.has("item", "cluster"):
        return _role_without_items(plan, found, part)
    if plan.has("rater") and plan.has("criterion"):
        return ""
    if plan.has("rater") or plan.sheet.tool in SURVEYS:
        if grid := _best_grid(found):
            _ask_if_it_names_systems(plan, found, grid)
        return "" if plan.question else roles.QUESTION_SCORES
    grid, kind_of = _best_grid(found), plan.known.kind_of
    are_raters = all(kind_of(each) == "rater" or names_a_model(each) for each in found)
    has_questions = any(kind_of(name) == "criterion" for pair in grid.values() for name in pair)
    if grid and not plan.has("criterion") and (has_questions or not are_raters):
        return _role_of_two_names(plan, found, grid, (roles.RATER_QUESTION, roles.QUESTION_RATER))
    if plan.known.questions and len(found) == 1:
        problem = f"{found[0][:60]!r} holds scores, but is no question of the study."
        plan.ask(found, f"{problem} Give it its role.")
        return ""
    return _role_beside_other_sheets(plan, found, part) if part else roles.RATER_SCORES


def _ask_for_the_header(plan: Plan, found: list[str], problem: str, choices: str) -> str:
    question = f"{problem} Say which rows are the header."
    plan.ask(found, question, field="header_rows", hint=f"Use --header-rows {choices}.")
    return ""


def ask_for_the_items(plan: Plan, about: Sequence[str], more: str) -> None:
    way_on = f"Give one that role, or give it to {ROW!r} if each row is an item."
    hint = "Use --role HEADER=item, or --role @row=item."
    plan.ask(about, f"there is no 'item' column. {way_on} {more}", hint=hint)


def _is_a_row_of_scores(plan: Plan, found: list[str]) -> bool:
    """Its titles are on the scale, and that of the items is one more of their series."""
    item, titles = plan.column("item"), [each.partition(" #")[0] for each in found]
    if plan.sheet.has_a_given_header or not item or not all(map(plan.known.scales.holds, titles)):
        return False
    return _is_a_series([item, *plan.sheet.column(item).texts[:5]])


def _role_without_items(plan: Plan, found: list[str], part: str) -> str:
    """Headers name items only where a rater has one row, or one for each question."""
    owners = map(plan.sheet.column, plan.columns("rater", "criterion"))
    rows = len(plan.sheet.numbers)
    has_one_row = len(set(zip(*owners, strict=True))) == rows or (part and rows == 1)
    if not (has_one_row or plan.sheet.tool in SURVEYS or is_a_series_of_items(plan, found)):
        more = f"If each of {quoted(found, 3)} is an item, give one of them the role 'item_scores'."
        ask_for_the_items(plan, found, more)
        return ""
    if _loops(plan, found):
        return roles.ITEM_QUESTION
    grid = not plan.has("criterion") and not is_a_series_of_items(plan, found) and _best_grid(found)
    if grid:
        return _role_of_two_names(plan, found, grid, (roles.ITEM_QUESTION, roles.QUESTION_ITEM))
    if any(plan.known.kind_of(each) == "criterion" for each in found) and not _is_a_series(found):
        plan.ask(
            found,
            f"there is no 'item' column, and {quoted(found, 3)} seem to be questions. Say "
            "which column names the items, or give one of these the role 'item_scores'.",
        )
        return ""
    return roles.ITEM_SCORES


def _role_beside_other_sheets(plan: Plan, found: list[str], part: str) -> str:
    """Either the sheet is a rater's and the columns are questions, or the columns are raters."""
    kinds = {plan.known.kind_of(each, by_any_word=True) for each in found}
    name = plan.sheet.column(part)[0]
    own = plan.roles.get(part) or plan.known.kind_of(name)
    if "rater" in kinds or own == "criterion" or plan.has("criterion"):
        return roles.RATER_SCORES
    if "criterion" in kinds or own == "rater":
        return roles.QUESTION_SCORES
    question = f"are {quoted(found)} questions, which {name[:60]!r} answered, or are they raters?"
    plan.ask(found, f"{question} Give one of them its role.")
    return ""


def _role_of_two_names(plan: Plan, found: list[str], grid: Halves, choices: tuple[str, str]) -> str:
    """One side must be known for what it is, and neither for anything else."""
    sides = [_kinds_of(plan, names) for names in zip(*grid.values(), strict=True)]
    if plan.known.questions and plan.has("item"):  # a study's item has its system already
        sides = [{"rater" if kind == "system" else kind for kind in kinds} for kinds in sides]
    for role in choices:
        pairs = list(zip(sides, roles.NAMED_BY_HEADER[role], strict=True))
        if any(kinds for kinds, _ in pairs) and all(kinds <= {wanted} for kinds, wanted in pairs):
            return role
    _ask_for_a_pattern(plan, found, grid)
    return ""


def _kinds_of(plan: Plan, names: Collection[str]) -> set[str]:
    """Bare numbers count the items, if nothing else does."""
    if all(name.isdigit() for name in names) and not plan.has("item", "cluster"):
        return {"item"}
    return {plan.known.kind_of(name, by_any_word=True) for name in set(names)} - {""}


def _ask_if_it_names_systems(plan: Plan, found: list[str], grid: Halves) -> None:
    for names in zip(*grid.values(), strict=True):
        if _kinds_of(plan, names) == {"system"} and not all(map(str.isdigit, names)):
            _ask_for_a_pattern(plan, found, grid)


def _ask_for_a_pattern(plan: Plan, found: list[str], grid: Halves) -> None:
    header, (first, second) = next(iter(grid.items()))
    example = "{system}".join(header.replace(first, "{question}", 1).rsplit(second, 1))
    plan.ask(
        found,
        f"{header[:80]!r} seems to hold two names, {first[:60]!r} and {second[:60]!r}. Say what "
        f"they are by a pattern such as {example[:80]!r}, from {{rater}}, {{judge}}, {{question}}, "
        "{item} and {system}. If it is one name, give that field alone.",
        field="pattern",
        hint="Use --pattern.",
    )


def is_a_series_of_items(plan: Plan, headers: Sequence[str]) -> bool:
    """Such as Response 1 and Response 2, or u1 and u2."""
    kinds = {plan.known.kind_of(each) for each in headers}
    is_unnamed = kinds <= {"", "system"} and len(headers) > 1
    return kinds == {"item"} or (is_unnamed and _is_a_series(headers))


def _is_a_series(headers: Sequence[str]) -> bool:
    return len({re.sub(r"\d+", "0", each, count=1) for each in headers}) == 1


def _read_the_names(plan: Plan, role: str, headers: Sequence[str]) -> None:
    fields = roles.NAMED_BY_HEADER.get(role, ())
    halves = (_loops(plan, headers) or _best_cut(headers)) if len(fields) == 2 and headers else {}
    for header in headers:
        if role.startswith(roles.OF_QUESTION):
            key, _, entry = role.removeprefix(roles.OF_QUESTION).partition(".")
            plan.names[header] = {"criterion": key, "entry": entry}
        elif len(fields) == 1:
            name = header.removeprefix("Answer.") if plan.sheet.tool == MTURK else header
            plan.names[header] = {fields[0]: name}
        elif header in halves:
            plan.names[header] = dict(zip(fields, halves[header], strict=True))
        else:
            plan.ask(
                [header],
                f"what does {header[:80]!r} hold? It lacks the names that its role needs. Give "
                "it another role or a pattern, or leave it unused.",
            )


def _loops(plan: Plan, headers: Sequence[str]) -> Halves:
    found = (_LOOPED.fullmatch(header) for header in headers if plan.sheet.tool == QUALTRICS)
    return {at[0]: (at[1], at[2]) for at in found if at}


def _cuts(headers: Sequence[str]) -> Iterator[Halves]:
    for pattern in _PATTERNS:
        names = split_headers(headers, pattern)
        yield {header: (own["a"], own["b"]) for header, own in names.items() if all(own.values())}
    yield {at[0]: (at[1], at[2]) for at in map(_RUN_TOGETHER.fullmatch, headers) if at}


def _best_cut(headers: Sequence[str]) -> Halves:
    """The one that takes in most headers, with the fewest names."""
    return min(_cuts(headers), key=waste_of)


def _best_grid(headers: Sequence[str]) -> Halves:
    return min(filter(_is_a_grid, _cuts(headers)), key=waste_of, default={})


def _is_a_grid(halves: Mapping[str, tuple[str, str]]) -> bool:
    firsts, seconds = (Counter(pair[side] for pair in halves.values()) for side in (0, 1))
    return any(firsts[first] > 1 and seconds[second] > 1 for first, second in halves.values())
