"""Asking about a rater or a question that a header or a sheet's name proposed.

The cells tell in any language, but only from about eight rows.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd

from benchmark.core.jackknife import Floats
from benchmark.core.scales import Scale
from benchmark.core.tables.mapping import FILE, SHEET
from benchmark.core.tables.reading import UNUSED, USE_A_ROLE, UnclearTable
from ratings.formats.scores.plan import Plan
from ratings.formats.scores.roles import BY_PATTERN, OF_QUESTION
from ratings.formats.spellings import JUDGE, SCORED, may_name_a_model, names_a_model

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


class _Proposed(NamedTuple):
    """A name that nobody chose or declared, with the sheet and the column that gave it."""

    name: str
    sheet: str
    header: str

    @property
    def is_a_place(self) -> bool:
        return self.header in (FILE, SHEET)

    def ask(self, question: str) -> NoReturn:
        """`{}` in the question stands for the name."""
        way_on, hint = f"Give {self.header[:80]!r} its role, or leave it unused.", USE_A_ROLE
        if self.is_a_place:
            way_on = f"Leave it out, or give {self.header!r} its role."
            hint = f"Use --sheet, or --role {self.header}=ROLE."
        message = f"{self.sheet}: {question.replace('{}', repr(self.name[:80]), 1)}. {way_on}"
        raise UnclearTable(message, columns=[self.header], hint=hint)


def _proposed(plans: Sequence[Plan], role: str) -> list[_Proposed]:
    found, known = {}, plans[0].known
    for plan in plans:
        if (place := plan.column(role)) in (FILE, SHEET) and place not in plan.chosen:
            found[plan.sheet.column(place)[0]] = plan.sheet.name, place
        for header, names in plan.names.items():
            is_given = plan.roles[header].startswith((BY_PATTERN, OF_QUESTION))
            if role in names and not (is_given or header in plan.chosen):
                found.setdefault(names[role], (plan.sheet.name, header))
    declared = {*known.raters, *known.scales.by_criterion}
    return [_Proposed(name, *where) for name, where in found.items() if name not in declared]


def ask_about_names(plans: Sequence[Plan]) -> None:
    """Where a name says that it is something else."""
    known, raters = plans[0].known, _proposed(plans, "rater")
    named = (each["rater"] for plan in plans for each in plan.names.values() if "rater" in each)
    everyone = {*(each.name for each in raters), *named} - known.judges
    has_people = len(everyone) > 2 and not all(map(may_name_a_model, everyone))
    for each in raters:
        kind, original = known.kind_of(each.name), _OF_A_COPY.sub("", each.name)
        is_a_summary = kind == UNUSED and (len(everyone) > 2 or each.is_a_place)
        if kind in ("item", "criterion") or is_a_summary:
            each.ask("is {} a rater? Its name says otherwise")
        if names_a_model(each.name) and each.header == each.name and has_people:
            each.ask("is {} a person or a judge? It is named like a model")
        if original != each.name and original in everyone:
            each.ask(f"is {{}} a further rater, or {original[:80]!r} again? It has that name")
    for each in (*_proposed(plans, "criterion"), *_proposed(plans, "item")):
        if known.kind_of(each.name) == UNUSED:
            each.ask("does {} hold scores? Its name says otherwise")
    if len(plans) > 1:
        _ask_about_sheets([plan for plan in plans if not plan.chosen.keys() & {FILE, SHEET}])


def _ask_about_sheets(plans: Sequence[Plan]) -> None:
    places = ((plan.sheet, plan.column("rater")) for plan in plans)
    names = [sheet.column(place)[0] for sheet, place in places if place in (FILE, SHEET)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UnclearTable(
            f"Two files or sheets are called {twice[0][:60]!r}, and name no rater. Name each after "
            f"its rater, or give {FILE!r} or {SHEET!r} the role 'rater'.",
            hint=USE_A_ROLE,
        )
    unasked = {each.sheet.column(SHEET)[0]: each for each in plans if not each.has("criterion")}
    kinds = {name: plan.known.kind_of(name, by_any_word=True) for name, plan in unasked.items()}
    if len(about := [name for name, kind in kinds.items() if kind == "criterion"]) > 1:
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
    rows, known = rows[(rows["rater_kind"] != JUDGE) & (rows["answer"] == SCORED)], plans[0].known
    odd = [r for r in raters if r.header == r.name and known.kind_of(r.name) != "rater"]
    if len(odd) > max(rows["item"].nunique(), _ENOUGH_UNITS):
        odd[0].ask("is {} a rater or an item? There would be more raters than items")
    if not 1 < rows["rater"].nunique() <= _MOST_RATERS:
        return
    unit = rows.groupby(["item", "criterion", "entry"], observed=True, sort=False).ngroup().array
    sample = rows.assign(unit=unit)[unit < _SAMPLED_UNITS].drop_duplicates(["unit", "rater"])
    table = sample.pivot_table("score", ["criterion", "unit"], "rater", "first", observed=True)
    is_nominal = any(scale.nominal and scale.size > 2 for scale in scales.values())
    for each in (each for each in reversed(raters) if each.name in table):
        own, others = table[each.name], table.drop(columns=each.name)
        for doubt in _doubts(own, others, is_nominal, each.is_a_place):
            each.ask(f"is {{}} a further rater? {doubt}")
    for each in questions:
        is_own = table.index.get_level_values("criterion") == each.name
        for doubt in _describes(table[is_own], table[~is_own]):
            each.ask(f"is {{}} a question? {doubt}")


def _doubts(
    own: pd.Series, others: pd.DataFrame, is_nominal: bool, is_a_sheet: bool
) -> Iterator[str]:
    if is_a_sheet and own.count() - own.value_counts().max() >= _TELLING_SCORES:
        twins = (name for name in others if own.equals(others[name]))
        yield from (f"{name[:60]!r} has the very same scores" for name in twins)
    whole = others[own.notna()].dropna()
    for summary in _summaries_like(own[whole.index].to_numpy(), whole.to_numpy()):
        yield f"In every row it is the {summary} of the others"
    few = [cells for _, cells in others.items()][:6]
    theirs = [each for pair in combinations(few, 2) for each in _likeness(*pair, is_nominal)]
    mine = [each for other in few for each in _likeness(own, other, is_nominal)]
    if theirs and mine and max(theirs) >= _AGREEING > max(mine) and np.mean(mine) < max(theirs) / 2:
        gap = np.arctanh(min(max(theirs), 0.95)) - np.arctanh(max(float(np.mean(mine)), 0))
        if gap * np.sqrt((own.count() - 3) / 2) > _BEYOND_CHANCE:
            yield "Its cells are unrelated to those of the raters, who agree with each other"


def _summaries_like(own: Floats, others: Floats) -> Iterator[str]:
    if others.shape[1] < 2 or (others == own[:, None]).all(axis=0).any():
        return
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
            yield name


def _likeness(one: pd.Series, other: pd.Series, is_nominal: bool) -> list[float]:
    """A correlation within each question, or for labels a kappa. None if too little is shared."""
    both = pd.DataFrame({0: one, 1: other}).dropna()
    if len(both) < _ENOUGH_UNITS:
        return []
    if is_nominal:
        chance = (both[0].value_counts(normalize=True) * both[1].value_counts(normalize=True)).sum()
        return [((both[0] == both[1]).mean() - chance) / (1 - chance) if chance < 1 else 0.0]
    x, y = (both - both.groupby(level="criterion", observed=True).transform("mean")).to_numpy().T
    return [x @ y / np.sqrt(spread) if (spread := (x @ x) * (y @ y)) else 0.0]


def _describes(own: pd.DataFrame, others: pd.DataFrame) -> Iterator[str]:
    """A column that describes the item, or the rater, would pass for perfect agreement or none."""
    shared, rest = (each[each.count(axis=1) > 1].nunique(axis=1) for each in (own, others))
    if len(shared) < _ENOUGH_UNITS or not len(rest) or own.stack().nunique() < 2:
        return
    is_no_chance = (rest == 1).mean() ** len(shared) < 0.001
    commonest = own.stack().value_counts(normalize=True).max()
    if (shared == 1).all() and is_no_chance and commonest < 0.7:
        yield "All raters of an item have the same in it, as if it described the item"
    if own.nunique().max() == 1:
        yield "Each rater has one value in it, as if it described the rater"
