"""Several files or sheets, which are read as the parts of one table."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from benchmark.core.errors import UserError
from benchmark.core.tables.names import name_key
from benchmark.core.tables.roles import UNUSED
from ratings.formats.scores import headers
from ratings.formats.scores.columns import ColumnPlan

_OF_A_COPY = re.compile(r"^copy of |[ _-]{1,3}copy(?: \d+)?$| ?\(\d+\)$", re.IGNORECASE)
_MOST_COMPARED = 20
_TELLING_SCORES = 20
"""So many scores, besides the commonest one, are hardly ever all alike for two people."""


def check_parts(plans: Sequence[ColumnPlan]) -> None:
    parts = [plan for plan in plans if plan.sheet.part]
    nameless = [plan for plan in parts if not plan.has("rater")]
    _require_raters_names(nameless)
    _refuse_copies(nameless)
    _refuse_the_same_scores(nameless)
    _refuse_a_file_for_each_question(parts)


def _require_raters_names(plans: Sequence[ColumnPlan]) -> None:
    """A file or sheet that names no rater is one rater's, if its own name can be a rater's."""
    seen = set()
    for plan in plans:
        sheet, part = plan.sheet, plan.sheet.part
        if sheet.is_a_survey and not plan.column("item"):
            continue
        is_other = headers.questions_in(part) or headers.mentions_bookkeeping(part)
        if part in seen or (
            part not in plan.known.raters and (is_other or headers.is_a_summary(part))
        ):
            raise UserError(
                f"{sheet.name} names no rater, and {part[:60]!r} does not seem to be the name of "
                "one rater alone. Name it after its rater, or add a 'rater' column."
            )
        seen.add(part)


def _refuse_copies(plans: Sequence[ColumnPlan]) -> None:
    """`ann (1)` beside `ann` would be a further rater, who agrees with her."""
    parts = [plan.sheet.part for plan in plans]
    originals = headers.names_within(part for part in parts if not headers.names_a_model(part))
    firsts: dict[str, str] = {}
    for part in sorted(parts, key=len):
        stem = _OF_A_COPY.sub("", part)
        is_numbered = headers.names_a_kind_of_rater(stem) and stem not in parts  # rater (1)
        first = part if is_numbered else firsts.setdefault(stem, part)
        if (original := originals.get(part, first)) != part:
            raise UserError(
                f"Are {original[:60]!r} and {part[:60]!r} by one rater? If so, keep one of them. "
                "If not, name each after its rater, or add a 'rater' column."
            )


def _refuse_the_same_scores(plans: Sequence[ColumnPlan]) -> None:
    """A copy under another name would be a further rater too."""
    seen: dict[object, str] = {}
    for plan in plans:
        sheet = plan.sheet
        columns = plan.of_scores or list(filter(None, [plan.column("score")]))
        counts = Counter(text for each in columns for text in sheet.cells[each] if text)
        if counts.total() - max(counts.values(), default=0) < _TELLING_SCORES:
            continue
        used = (cells for header, cells in sheet.cells.items() if plan.roles[header] != UNUSED)
        rows = frozenset(zip(*used, strict=True))
        if (first := seen.setdefault(rows, sheet.part)) != sheet.part:
            raise UserError(
                f"{first[:60]!r} and {sheet.part[:60]!r} have the very same {counts.total():,} "
                "scores. If one is a copy, leave it out. If two raters gave them, add a 'rater' "
                "column."
            )


def _refuse_a_file_for_each_question(plans: Sequence[ColumnPlan]) -> None:
    """Scores that name no question would all count as one question's."""
    unnamed = [
        plan
        for plan in plans
        if (plan.has("score") or plan.of_scores or plan.has_votes) and not plan.has("criterion")
    ]
    by_question = {_question_in_the_name(plan): plan.sheet.name for plan in unnamed}
    if len(by_question) > 1:
        one, other, *_ = by_question.values()
        raise UserError(
            f"By their names, {one} and {other} are about different questions, but no column "
            "names the question. Add a 'criterion' column, or rename them if they are about one."
        )


def _question_in_the_name(plan: ColumnPlan) -> frozenset[str]:
    part = plan.sheet.part
    if words := headers.questions_in(part):
        return words
    is_asked = plan.known.has_question(part) or headers.names_a_question(part)
    return frozenset([name_key(part)] if is_asked else [])


def ask_about_odd_questions(plans: Sequence[ColumnPlan]) -> None:
    """`acuracy` in one rater's file would be a further question, which nobody else answered."""
    asked = [(plan, own) for plan in plans if (own := _questions_of(plan))]
    if len(asked) < 2:
        return
    [(commonest, _)] = Counter(frozenset(own) for _, own in asked).most_common(1)
    usual_plan, usual = next(each for each in asked if each[1].keys() == commonest)
    for plan, own in asked:
        odd = [key for key in own if key not in usual and own[key] not in plan.chosen]
        lacking = [key for key in usual if key not in own][:_MOST_COMPARED]
        for key in odd[:_MOST_COMPARED]:
            alike = get_close_matches(key, lacking, n=1, cutoff=0.8)
            if meant := alike or (lacking if own.keys() & commonest else []):
                plan.ask(
                    [own[key]],
                    f"is {own[key][:60]!r} a question of its own, or {usual[meant[0]][:60]!r} of "
                    f"{usual_plan.sheet.name}? Spell it one way, or give it its role.",
                )


def _questions_of(plan: ColumnPlan) -> dict[str, str]:
    """Each question that the headers name, with a header that does."""
    named = {header: plan.names[header].get("criterion") for header in plan.of_scores}
    return {name_key(name)[:80]: header for header, name in named.items() if name}
