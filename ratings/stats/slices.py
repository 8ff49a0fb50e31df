"""The whole analysis again for each part of the table, such as each domain or system."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.progress import in_step
from ratings.formats.scores.roles import SLICE
from ratings.formats.spellings import JUDGE
from ratings.stats.course import EXPLORATORY, Course, with_standing
from ratings.stats.judges.reference import MAJORITY, RULINGS
from ratings.stats.result import Analysis
from ratings.stats.settings import Settings
from ratings.stats.values import Value, Values
from ratings.stats.verdicts.rule import limits_at

MAX_SLICES = 50
AnalyseRows = Callable[[pd.DataFrame, list[str], Settings, int], Analysis]


def with_slices(whole: Analysis, rows: pd.DataFrame, analyse: AnalyseRows) -> Analysis:
    """Add a subset `COLUMN=VALUE` for each value of the column `settings.by`."""
    settings = whole.settings
    is_rating = (rows["rater_kind"] != JUDGE) & rows["score"].notna()
    is_rating &= ~rows["rater"].isin(settings.excluded)
    names = sorted(set(rows[SLICE][is_rating].unique()) - {""})
    if not 2 <= len(names) <= MAX_SLICES:
        raise UserError(
            f"A report by {settings.by!r} needs 2 to {MAX_SLICES} different values there among "
            f"the ratings, and there are {len(names):,}."
            + " A vote is in no system's slice."
            * (settings.by == "system" and not names)
        )
    found = {}
    for name in in_step("Analysing the slices", names):
        own = _rows_of(rows, name)
        part = analyse(own, [], _settings_of(whole, own), len(names))
        found[name] = with_standing(_as_in_the_whole(part, whole), _standing(settings.course))
    subsets = {f"{settings.by}={name}": own for name, own in _compared(found).items()}
    left_out = int((is_rating & (rows[SLICE] == "")).sum())
    notes = [f"Ratings with no {settings.by}, which are in no slice: {left_out:,}."] * (
        left_out > 0
    )
    return replace(whole, subsets=whole.subsets | subsets, notes=[*whole.notes, *notes])


def _rows_of(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """A judge's row that names no slice goes with its item."""
    is_own = rows[SLICE] == name
    follows = (rows["rater_kind"] == JUDGE) & (rows[SLICE] == "")
    return rows[is_own | (follows & rows["item"].isin(rows["item"][is_own].unique()))]


def _settings_of(whole: Analysis, rows: pd.DataFrame) -> Settings:
    """Without what is about all the cases: their split, their course and the whole runs.

    A draw by a judge keeps its weights, since a slice alone would form other strata.
    """
    settings = whole.settings
    has_reference = settings.reference in (MAJORITY, RULINGS, *rows["rater"].unique())
    return settings.model_copy(
        update={
            "by": "",
            "drawn_by": "",
            "holdout": 0,
            "held_out": None,
            "calibrate": False,
            "course": Course(),
            "whole_runs": [],
            "random_cases": settings.random_cases and not settings.whole_runs,
            "reference": settings.reference if has_reference else "",
            "judges_tried": whole.judges_tried,
            "candidates_tried": whole.candidates_tried,
        }
    )


def _standing(course: Course) -> str:
    """No look was planned for a slice."""
    return EXPLORATORY if course.plan else course.standing


def _as_in_the_whole(part: Analysis, whole: Analysis) -> Iterator[Value]:
    """A slice that is on only one of several scales names its pool all the same."""
    is_alone = len(part.pools) == 1 < len(whole.pools)
    for value in part.values:
        is_pooled = is_alone and value.criterion not in whole.summary.criteria
        yield (
            replace(value, criterion=f"{value.criterion}:{min(part.pools)}") if is_pooled else value
        )


def _compared(slices: Mapping[str, Sequence[Value]]) -> dict[str, Values]:
    """Mark each figure that differs from its mean over the other slices."""
    alike = defaultdict(list)
    for value in (each for own in slices.values() for each in own if each.low is not None):
        alike[value.key].append(value)
    level = 1 - 0.05 / (len(slices) if len(slices) > 2 else 1)
    reaches = {id(each): _reaches(each, level) for own in alike.values() for each in own}

    def marked(value: Value) -> Value:
        others = [each for each in alike[value.key] if each is not value]
        if value.value is None or value.low is None or not others:
            return value
        lead = value.value - sum(each.value or 0 for each in others) / len(others)
        of_others = math.hypot(*(reaches[id(each)][lead > 0] for each in others)) / len(others)
        if abs(lead) <= math.hypot(reaches[id(value)][lead <= 0], of_others):
            return value
        return replace(value, differs="higher" if lead > 0 else "lower")

    return {name: Values(list(map(marked, own))) for name, own in slices.items()}


def _reaches(found: Value, level: float) -> tuple[float, float]:
    """How far the interval at this level reaches below and above the value."""
    low, high = limits_at(replace(found, clusters=found.clusters or max(found.n, 2)), level)
    return (found.value or 0) - low, high - (found.value or 0)
