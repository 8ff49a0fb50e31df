"""Pairs of humans who scored the same unit, and the sums from which their kappa follows.

Hundreds of raters make millions of such pairs, so they come in batches of bounded size, and only
the (pair, group) combinations that occur are ever held.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmark.core.jackknife import Floats, Indices
from benchmark.core.scales import Scale
from ratings.stats.catalogue import Stat
from ratings.stats.resampling import divide
from ratings.stats.table.data import Mask, Ratings, rows_by
from ratings.stats.table.distances import distance_on

BATCH_CELLS = 50_000


@dataclass(frozen=True)
class Overlap:
    """A row for each unit and pair of humans. `pair` is `first * len(humans) + second`."""

    unit: Indices
    pair: Indices
    first: Floats
    second: Floats
    first_row: Indices
    second_row: Indices

    @classmethod
    def of(cls, data: Ratings, first_row: Indices, second_row: Indices, pair: Indices) -> "Overlap":
        """From the rows of `data.scores` that are compared."""
        score = data.scores.score
        return cls(
            data.scores.unit[first_row],
            pair,
            score[first_row],
            score[second_row],
            first_row,
            second_row,
        )

    def where(self, kept: Mask) -> "Overlap":
        if kept.all():
            return self
        return Overlap(*(column[kept] for column in vars(self).values()))


def overlaps(data: Ratings) -> Iterator[Overlap]:
    """Batches that each hold all the rows of their pairs."""
    scores = data.scores
    later = np.cumsum(data.unit_raters)[scores.unit] - np.arange(len(scores.unit)) - 1
    size = BATCH_CELLS // distance_on(data.scale).width
    batch_of_rater = np.cumsum(np.bincount(scores.rater, later)) // size
    batch = np.where(later > 0, batch_of_rater[scores.rater], -1)
    for number, rows in rows_by(batch):
        if number < 0:
            continue
        first = rows.repeat(later[rows])
        second = np.arange(len(first)) + (rows + 1 + later[rows] - np.cumsum(later[rows])).repeat(
            later[rows]
        )
        # One rater alone may overfill a batch, which is then split by their partners.
        for _, part in rows_by(scores.rater[second] % (1 + len(first) // (2 * size))):
            a, b = first[part], second[part]
            pair = scores.rater[a] * len(data.humans) + scores.rater[b]
            yield Overlap.of(data, a, b, pair)


def kappa_name(scale: Scale) -> Stat:
    return distance_on(scale).kappa_name


def kappa_terms(x: Floats, y: Floats, scale: Scale, points: Floats | None = None) -> Floats:
    """Columns whose sums give kappa. `points` are those of a checklist's entries."""
    return distance_on(scale).terms(x, y, points)


def disagreement(sums: Floats, scale: Scale) -> tuple[Floats, Floats]:
    """Observed disagreement, and that expected by chance, from rows of summed `kappa_terms`."""
    return sums[:, 1], distance_on(scale).expected(sums)


def kappa(sums: Floats, scale: Scale) -> Floats:
    return 1 - divide(*disagreement(sums, scale))


class Cells:
    """Rows sorted into cells (such as pairs of raters), and each cell into leave-out groups."""

    def __init__(self, cell: Indices, group: Indices, groups: int) -> None:
        parts, self._part_of_row = np.unique(cell * groups + group, return_inverse=True)
        self.keys, self.cell_of_part = np.unique(parts // groups, return_inverse=True)
        self.group_of_part = parts % groups

    @property
    def cell_of_row(self) -> Indices:
        return self.cell_of_part[self._part_of_row]

    def sums(self, terms: Floats) -> tuple[Floats, Floats]:
        """The sums of `terms` in each cell, and in each part of a cell."""
        parts = np.array([np.bincount(self._part_of_row, column) for column in terms.T], float)
        whole = np.array([np.bincount(self.cell_of_part, column) for column in parts], float)
        return whole.T, parts.T
