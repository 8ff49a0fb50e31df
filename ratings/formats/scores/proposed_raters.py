"""Asking about a rater or a question that a header or a sheet's name proposed.

The cells tell in any language, but only from about eight rows.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from benchmark.core.jackknife import Floats
from benchmark.core.scales import Scale
from benchmark.core.tables.mapping import FILE, SHEET
from benchmark.core.tables.reading import UNUSED, UnclearTable
from ratings.formats.scores.checker import JUDGE
from ratings.formats.scores.names import may_name_a_model, names_a_model
from ratings.formats.scores.plan import USE_A_ROLE, Plan
from ratings.formats.scores.roles import BY_PATTERN, OF_QUESTION
from ratings.formats.spellings import SCORED

# A rater may match the others' median on a few rows by chance, and their mean hardly ever.
_TELLING_ROWS = {"mean": 6, "rounded mean": 12, "median": 20, "highest": 12, "lowest": 12}
_MOST_RATERS, _SAMPLED_UNITS, _ENOUGH_UNITS, _TELLING_SCORES = 30, 2000, 8, 16
_AGREEING = 0.5
"""The others' correlation. One whose own is under half of theirs is unrelated to them."""
_BEYOND_CHANCE = 2.0
"""In standard errors of the difference between two correlations."""
_OF_A_COPY = re.compile(
    r"^copy of |[ _-]{1,3}(?:copy(?: \d+)?|v\d|retest)$| ?\((?:\d+|retest)\)$", re.IGNORECASE
)


def ask_about_names(plans: Sequence[Plan]) -> None:
    """Where a name says that it is something else."""
    raters = _proposed(plans, "rater")
    named = (each for plan in plans for each in plan.names.values() if "rater" in each)
    everyone = {*raters, *(each["rater"] for each in named)} - plans[0].known.judges
    for name, (plan, header) in raters.items():
        kind, original = plan.known.kind_of(name), _OF_A_COPY.sub("", name)
        if kind in ("item", "criterion") or (
            kind == UNUSED and (len(everyone) > 2 or header in (FILE, SHEET))
        ):
            raise _question(plan, header, f"is {name[:80]!r} a rater? Its name says otherwise")
        if (
            names_a_model(name)
            and header == name
            and not all(map(may_name_a_model, everyone))
            and len(everyone) > 2
        ):
            raise _question(
                plan, header, f"is {name[:80]!r} a person or a judge? It is named like a model"
            )
        if original != name and original in everyone:
            raise _question(
                plan,
                header,
                f"is {name[:80]!r} a further rater, or {original[:80]!r} again? It has that name",
            )
    for role in ("criterion", "item"):
        for name, (plan, header) in _proposed(plans, role).items():
            if plan.known.kind_of(name) == UNUSED:
                raise _question(
                    plan, header, f"does {name[:80]!r} hold scores? Its name says otherwise"
                )
    if len(plans) > 1:
        _ask_about_sheets([plan for plan in plans if not plan.chosen.keys() & {FILE, SHEET}])


def _ask_about_sheets(plans: Sequence[Plan]) -> None:
    names = [
        plan.sheet.column(place)[0]
        for plan in plans
        if (place := plan.column("rater")) in (FILE, SHEET)
    ]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UnclearTable(
            f"Two files or sheets are called {twice[0][:60]!r}, and name no rater. Name each after "
            f"its rater, or give {FILE!r} or {SHEET!r} the role 'rater'.",
            hint=USE_A_ROLE,
        )
    unasked = {plan.sheet.column(SHEET)[0]: plan for plan in plans if not plan.has("criterion")}
    about = [
        name
        for name, plan in unasked.items()
        if plan.known.kind_of(name, by_any_word=True) == "criterion"
    ]
    if len(about) > 1:
        raise UnclearTable(
            f"By their names, {about[0][:60]!r} and {about[1][:60]!r} are about different "
            f"questions. Give {SHEET!r} the role 'criterion', or leave it unused.",
            hint=USE_A_ROLE,
        )


def ask_about_scores(
    plans: Sequence[Plan], rows: pd.DataFrame, scales: Mapping[str, Scale]
) -> None:
    """`rows` are the checked scores."""
    raters, questions = _proposed(plans, "rater"), _proposed(plans, "criterion")
    if not (raters or questions):
        return
    rows = rows[(rows["rater_kind"] != JUDGE) & (rows["answer"] == SCORED)]
    count = rows["rater"].nunique()
    odd = [
        name
        for name, (plan, header) in raters.items()
        if header == name and plan.known.kind_of(name) != "rater"
    ]
    if len(odd) > max(rows["item"].nunique(), _ENOUGH_UNITS):
        raise _question(
            *raters[odd[0]],
            f"is {odd[0][:80]!r} a rater or an item? There would be more raters than items",
        )
    if not 1 < count <= _MOST_RATERS:
        return
    unit = (
        rows.groupby(["item", "criterion", "entry"], observed=True, sort=False).ngroup().to_numpy()
    )
    sample = rows.assign(unit=unit)[unit < _SAMPLED_UNITS].drop_duplicates(["unit", "rater"])
    table = sample.pivot_table("score", ["criterion", "unit"], "rater", "first", observed=True)
    is_nominal = any(scale.nominal and scale.size > 2 for scale in scales.values())
    for name in reversed([each for each in raters if each in table]):
        plan, header = raters[name]
        for doubt in _doubts(
            table[name], table.drop(columns=name), is_nominal, header in (FILE, SHEET)
        ):
            raise _question(plan, header, f"is {name[:80]!r} a further rater? {doubt}")
    for name, (plan, header) in questions.items():
        is_own = table.index.get_level_values("criterion") == name
        if doubt := _describes(table[is_own], table[~is_own]):
            raise _question(plan, header, f"is {name[:80]!r} a question? {doubt}")


def _proposed(plans: Sequence[Plan], role: str) -> dict[str, tuple[Plan, str]]:
    """Each name that nobody chose or declared, with the plan and the column that gave it."""
    found = {}
    for plan in plans:
        if (place := plan.column(role)) in (FILE, SHEET) and place not in plan.chosen:
            found[plan.sheet.column(place)[0]] = plan, place
        for header, names in plan.names.items():
            is_given = header in plan.chosen or plan.roles[header].startswith(
                (BY_PATTERN, OF_QUESTION)
            )
            if role in names and not is_given:
                found.setdefault(names[role], (plan, header))
    declared = {*plans[0].known.raters, *plans[0].known.scales.by_criterion}
    return {name: each for name, each in found.items() if name not in declared}


def _question(plan: Plan, header: str, doubt: str) -> UnclearTable:
    if header in (FILE, SHEET):
        message = f"{plan.sheet.name}: {doubt}. Leave it out, or give {header!r} its role."
        return UnclearTable(
            message, columns=[header], hint=f"Use --sheet, or --role {header}=ROLE."
        )
    message = f"{plan.sheet.name}: {doubt}. Give {header[:80]!r} its role, or leave it unused."
    return UnclearTable(message, columns=[header], hint=USE_A_ROLE)


def _doubts(
    own: pd.Series, others: pd.DataFrame, is_nominal: bool, is_a_sheet: bool
) -> Iterator[str]:
    if is_a_sheet and own.count() - own.value_counts().max() >= _TELLING_SCORES:
        yield from (
            f"{name[:60]!r} has the very same scores" for name in others if own.equals(others[name])
        )
    whole = others[own.notna()].dropna()
    if others.shape[1] > 1 and (
        summary := _summary_of(own[whole.index].to_numpy(), whole.to_numpy())
    ):
        yield f"In every row it is the {summary} of the others"
    few = [cells for _, cells in others.items()][:6]
    theirs = [
        each for pair in combinations(few, 2) if (each := _likeness(*pair, is_nominal)) is not None
    ]
    mine = [each for other in few if (each := _likeness(own, other, is_nominal)) is not None]
    if theirs and mine and max(theirs) >= _AGREEING > max(mine) and np.mean(mine) < max(theirs) / 2:
        gap = np.arctanh(min(max(theirs), 0.95)) - np.arctanh(max(float(np.mean(mine)), 0))
        if gap * np.sqrt((own.count() - 3) / 2) > _BEYOND_CHANCE:
            yield "Its cells are unrelated to those of the raters, who agree with each other"


def _likeness(one: pd.Series, other: pd.Series, is_nominal: bool) -> float | None:
    """A correlation within each question, or for labels a kappa. None if too little is shared."""
    both = pd.DataFrame({0: one, 1: other}).dropna()
    if len(both) < _ENOUGH_UNITS:
        return None
    if is_nominal:
        chance = (both[0].value_counts(normalize=True) * both[1].value_counts(normalize=True)).sum()
        return float(((both[0] == both[1]).mean() - chance) / (1 - chance)) if chance < 1 else 0.0
    x, y = (both - both.groupby(level="criterion", observed=True).transform("mean")).to_numpy().T
    return float(x @ y / np.sqrt(spread)) if (spread := (x @ x) * (y @ y)) else 0.0


def _describes(own: pd.DataFrame, others: pd.DataFrame) -> str:
    """A column that describes the item, or the rater, would pass for perfect agreement or none."""
    shared, rest = (
        each[each.count(axis="columns") > 1].nunique(axis="columns") for each in (own, others)
    )
    if len(shared) < _ENOUGH_UNITS or not len(rest) or own.stack().nunique() < 2:
        return ""
    if (
        (shared == 1).all()
        and (rest == 1).mean() ** len(shared) < 0.001
        and own.stack().value_counts(normalize=True).max() < 0.7
    ):
        return "All raters of an item have the same in it, as if it described the item"
    return (
        "Each rater has one value in it, as if it described the rater"
        if own.nunique().max() == 1
        else ""
    )


def _summary_of(own: Floats, others: Floats) -> str:
    if not len(own) or (others == own[:, None]).all(axis=0).any():
        return ""
    summaries = {
        "mean": others.mean(axis=1),
        "median": np.median(others, axis=1),
        "rounded mean": np.floor(others.mean(axis=1) + 0.5),
        "highest": others.max(axis=1),
        "lowest": others.min(axis=1),
    }
    telling = (summaries["highest"] > summaries["lowest"]).sum()
    for name, values in summaries.items():
        if telling >= _TELLING_ROWS[name] and np.allclose(own, values, rtol=0, atol=0.051):
            return name
    return ""
