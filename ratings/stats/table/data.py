"""A ratings table as arrays. A unit is one item on one criterion that a human scored."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.core.jackknife import Floats, Indices
from benchmark.core.scales import PREFERENCE, Scale
from ratings.stats.resampling import Resampling
from ratings.stats.values import POOLED

Mask = NDArray[np.bool_]
DUEL = "duel"  # the form of a preference's scale, where every vote is between the same two systems


@dataclass(frozen=True)
class Items:
    """Arrays by item. `cluster` and `system` index sorted names; `arm` is 0 outside a pair.

    The item of a vote is a comparison of its `system` with an `opponent`.
    """

    names: list[str]
    cluster: Indices
    cluster_names: list[str]
    system: Indices
    system_names: list[str]
    arm: Indices
    length: Floats
    opponent: Indices | None = None


@dataclass(frozen=True)
class Scores:
    """Arrays by human score, sorted by unit and then rater. `repeat` is NaN without one."""

    unit: Indices
    rater: Indices
    score: Floats
    repeat: Floats
    side: Indices
    position: Floats


@dataclass(frozen=True)
class JudgeRows:
    """Arrays by unit, of what a judge's score there was made from.

    `votes` has a column for each of the two orders, NaN where there is none. `sides` is 1 where
    the item's `system` came first in it, and otherwise -1.
    """

    was_asked: Mask
    votes: Floats
    sides: Floats

    def where(self, kept: Mask) -> "JudgeRows":
        return JudgeRows(self.was_asked[kept], self.votes[kept], self.sides[kept])


@dataclass(frozen=True)
class Ratings:
    scale: Scale
    criteria: list[str]
    humans: list[str]
    items: Items
    unit_item: Indices
    unit_criterion: Indices
    scores: Scores
    judges: dict[str, Floats]
    """Each judge's score by unit, NaN where it gave none."""
    resampling: Resampling = Resampling()  # noqa: RUF009 - it is frozen
    judge_rows: dict[str, JudgeRows] = field(default_factory=dict)
    unit_points: Floats | None = None
    unit_entry: NDArray[np.object_] | None = None
    """These two describe the entries of a checklist."""
    case_weights: Floats | None = None
    """How many cases of the researcher's table each case stands for, where that differs."""
    bad: Floats | None = None
    """By criterion, the answer that counts as a failure, or NaN."""

    @property
    def high_is_bad(self) -> Mask:
        """By criterion. A bad answer in the very middle counts with the low end."""
        bad = np.full(len(self.criteria), np.nan) if self.bad is None else self.bad
        return np.asarray(bad > (self.scale.low + self.scale.high) / 2)

    @property
    def lower_is_better(self) -> bool:
        """On all the criteria that these units are on."""
        return bool(self.units and self.high_is_bad[self.unit_criterion].all())

    def weights_of(self, cases: Indices) -> Floats | None:
        return None if self.case_weights is None else self.case_weights[cases]

    def ratings_by_rater(self, rows: Mask) -> dict[str, int] | None:
        counts = np.bincount(self.scores.rater[rows])
        return {self.humans[rater]: int(counts[rater]) for rater in np.flatnonzero(counts)} or None

    @property
    def is_of_votes(self) -> bool:
        return self.items.opponent is not None

    @property
    def declared_scale(self) -> Scale:
        return replace(self.scale, form=PREFERENCE) if self.scale.form == DUEL else self.scale

    def points_of(self, units: Indices) -> Floats | None:
        return None if self.unit_points is None else self.unit_points[units]

    def with_judge(self, name: str, scores: Floats) -> "Ratings":
        """With this judge alone, such as a rule that reads nothing."""
        return replace(self, judges={name: scores}, judge_rows={})

    @property
    def units(self) -> int:
        return len(self.unit_item)

    @cached_property
    def unit_cluster(self) -> Indices:
        return self.items.cluster[self.unit_item]

    @cached_property
    def unit_raters(self) -> Indices:
        return np.bincount(self.scores.unit, minlength=self.units)

    @cached_property
    def unit_mean(self) -> Floats:
        return np.bincount(self.scores.unit, self.scores.score, self.units) / self.unit_raters

    @cached_property
    def unit_counts(self) -> Floats:
        """How many humans gave each unit each level."""
        size = self.scale.size
        cells = self.scores.unit * size + self.levels(self.scores.score)
        return np.bincount(cells, minlength=self.units * size).reshape(-1, size).astype(float)

    def levels(self, scores: Floats) -> Indices:
        """The nearest level of each score, counted from 0."""
        return np.floor((scores - self.scale.low) / self.scale.step + 0.5).astype(np.intp)

    def where(self, kept: Mask) -> "Ratings":
        """The ratings of some units."""
        return self if kept.all() else self._only(kept, kept[self.scores.unit])

    def _only(self, kept: Mask, rows: Mask) -> "Ratings":
        """These units, with these of their scores."""
        columns = {name: _rows_of(column, rows) for name, column in vars(self.scores).items()}
        columns["unit"] = (np.cumsum(kept) - 1)[columns["unit"]]
        return replace(
            self,
            unit_item=self.unit_item[kept],
            unit_criterion=self.unit_criterion[kept],
            scores=Scores(**columns),
            judges={name: scores[kept] for name, scores in self.judges.items()},
            judge_rows={name: rows.where(kept) for name, rows in self.judge_rows.items()},
            unit_points=None if self.unit_points is None else self.unit_points[kept],
            unit_entry=None if self.unit_entry is None else self.unit_entry[kept],
        )

    def with_ratings(self, kept: Mask) -> "Ratings":
        """With some of the humans' scores, and the units that still have one."""
        return self._only(np.bincount(self.scores.unit[kept], minlength=self.units) > 0, kept)

    def judged_by(self, *judges: str) -> "Ratings":
        return self.where(np.logical_and.reduce([~np.isnan(self.judges[j]) for j in judges]))

    def slices(self) -> Iterator[tuple[str, "Ratings"]]:
        """All units pooled, then those of each criterion."""
        yield POOLED, self
        for index, criterion in enumerate(self.criteria):
            yield criterion, self.where(self.unit_criterion == index)


def unknown(rows: int) -> Floats:
    """A column of NaN, which takes no memory."""
    return np.broadcast_to(np.nan, rows)


def _rows_of(column: NDArray[Any], rows: Mask) -> NDArray[Any]:
    is_one_value = column.strides == (0,)
    return column[: np.count_nonzero(rows)] if is_one_value else column[rows]


def means_by(keys: NDArray[Any], *columns: Floats) -> tuple[Indices, list[Floats]]:
    """The first row of each distinct key, and each column's mean for it."""
    _, first, index = np.unique(keys, return_index=True, return_inverse=True)
    return first, [np.bincount(index, column) / np.bincount(index) for column in columns]


def rows_by(keys: Indices) -> Iterator[tuple[int, Indices]]:
    """Each distinct key, with the rows that have it."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    yield from zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def contrasts(
    data: Ratings, unit: Indices, rater: Indices, score: Floats, member: Indices
) -> tuple[Indices, Floats]:
    """Member 1 minus member 2 for each case and rater, over the dimensions scored on both.

    Returns a row of member 1 for each, and the differences.
    """
    humans, criteria = max(len(data.humans), 1), len(data.criteria)

    def of_member(number: int) -> tuple[Indices, Indices, Floats]:
        """A row of each sitting on each criterion, the number of that cell, and its mean."""
        rows = np.flatnonzero(member == number)
        sitting = data.unit_cluster[unit[rows]] * humans + rater[rows]
        cell = sitting * criteria + data.unit_criterion[unit[rows]]
        first, (means,) = means_by(cell, score[rows])
        return rows[first], cell[first], means

    (rows, cells, ones), (_, others, twos) = of_member(1), of_member(2)
    shared, at, of_other = np.intersect1d(cells, others, assume_unique=True, return_indices=True)
    first, (differences,) = means_by(shared // criteria, ones[at] - twos[of_other])
    return rows[at][first], differences
