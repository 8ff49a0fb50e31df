"""Means, differences and convergence without each rater, for the intervals for other raters.

Kappa and the gap need no second pass: they come from sums by pair of raters.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.core.jackknife import Floats, Indices
from ratings.stats import ranks
from ratings.stats.catalogue import Stat
from ratings.stats.judges.convergence import Compared, by_response, by_unit
from ratings.stats.other_raters import COEFFICIENT, with_other_raters
from ratings.stats.resampling import PROPORTION
from ratings.stats.scale_pool import ScalePool
from ratings.stats.systems import votes
from ratings.stats.systems.differences import MAX_SYSTEMS_COMPARED
from ratings.stats.systems.means import case_means
from ratings.stats.systems.paired import case_differences
from ratings.stats.table.as_numbers import facing_one_way
from ratings.stats.table.data import Ratings, unknown
from ratings.stats.values import COMPOSITE, POOLED, Value

MAX_GROUPS = 12  # of raters: each costs a pass over the table
Figure = tuple[str, tuple[str, ...], str | None, str | None, float]
"""A statistic, its `raters`, `system` and `label`, and its value."""
Figures = Callable[[Ratings, str], Iterable[Figure]]


def for_other_raters(values: Iterable[Value], pool: ScalePool) -> list[Value]:
    """The values, with limits for other raters on those that this module computes again."""
    return _with_limits(values, _parts(pool))


def of_a_subset(values: Iterable[Value], numbers: Ratings) -> list[Value]:
    """The same for the main figures, which are on the pool and the composite."""
    composites = replace(facing_one_way(numbers), judges={})
    return _with_limits(
        values, [(POOLED, numbers, _of_scores), (COMPOSITE, composites, _of_scores)]
    )


def _with_limits(
    values: Iterable[Value], parts: Iterable[tuple[str, Ratings, Figures]]
) -> list[Value]:
    found = {each.key: each for each in values}
    for criterion, data, figures in parts:
        for key, replicates, work in _replicates(data, criterion, figures):
            if key in found:
                bounds = _bounds(key[0], data)
                found[key] = with_other_raters(found[key], replicates, work, bounds, adds=True)
    return list(found.values())


def _parts(pool: ScalePool) -> Iterator[tuple[str, Ratings, Figures]]:
    if pool.data.is_of_votes:
        yield from ((name, part, _of_votes) for name, part in pool.data.slices())
    elif pool.has_numbers:
        yield from ((name, part, _of_scores) for name, part in pool.numbers.slices())
        yield COMPOSITE, pool.for_composites, _of_scores


def _replicates(
    data: Ratings, criterion: str, figures: Figures
) -> Iterator[tuple[tuple[Any, ...], Floats, Indices]]:
    """Each figure's key, its value without each group of raters, and those groups' ratings."""
    given = np.bincount(data.scores.rater)
    of_raters = np.argsort(-given, kind="stable").argsort() % MAX_GROUPS
    group = of_raters.astype(np.int8)[data.scores.rater]
    if not len(work := np.bincount(group)):
        return
    found: dict[tuple[Any, ...], Floats] = {}
    unneeded = unknown(len(group))
    data = replace(data, scores=replace(data.scores, repeat=unneeded, position=unneeded))
    for index in range(len(work)):
        rest = data.with_ratings(group != index) if len(work) > 1 else data
        for statistic, raters, system, label, value in figures(rest, criterion):
            key = statistic, criterion, raters, system, label
            found.setdefault(key, np.full(len(work), np.nan))[index] = value
        del rest  # or two copies of the table would be held at once
    of_judges = {name: ~np.isnan(own)[data.scores.unit] for name, own in data.judges.items()}
    works = {name: np.bincount(group[own], minlength=len(work)) for name, own in of_judges.items()}
    of_systems = _work_by_system(data, group, len(work))
    for key, replicates in found.items():
        own = [works[name] for name in key[2]] + [of_systems[name] for name in key[3:] if name]
        yield key, replicates, np.sum(own or [work], axis=0)


def _work_by_system(data: Ratings, group: NDArray[np.int8], groups: int) -> dict[str, Indices]:
    """Each group's ratings of each system."""
    names = data.items.system_names
    sides = [each for each in (data.items.system, data.items.opponent) if each is not None]
    cells = (each[data.unit_item][data.scores.unit] * groups + group for each in sides)
    counts = np.sum([np.bincount(each, minlength=len(names) * groups) for each in cells], axis=0)
    return dict(zip(names, counts.reshape(len(names), groups), strict=True))


def _bounds(statistic: str, data: Ratings) -> tuple[float, float]:
    on_the_scale = data.scale.low, data.scale.high
    by_statistic: dict[str, tuple[float, float]] = {
        Stat.SPEARMAN: COEFFICIENT,
        Stat.WIN_RATE: PROPORTION,
        Stat.MEAN_SCORE: on_the_scale,
        Stat.SYSTEM_MEAN: on_the_scale,
    }
    return by_statistic.get(statistic, (-data.scale.span, data.scale.span))


def _of_votes(data: Ratings, _criterion: str) -> Iterator[Figure]:
    matches = votes.matches_of(data)
    wins = matches.wins()
    rates = wins.sum(axis=1) / (wins + wins.T).sum(axis=1)
    for system, rate in zip(matches.systems, rates, strict=True):
        yield Stat.WIN_RATE, (), system, None, rate


def _of_scores(data: Ratings, criterion: str) -> Iterator[Figure]:
    def mean(cases: Indices, scores: Floats) -> float:
        return float(np.average(scores, weights=data.weights_of(cases))) if len(cases) else np.nan

    yield Stat.MEAN_SCORE, (), None, None, mean(data.unit_cluster, data.unit_mean)
    if data.items.arm.any() and criterion != POOLED:
        yield Stat.PAIRED_DIFFERENCE, (), None, None, mean(*case_differences(data))
    for judge in data.judges:
        both = (by_response if criterion == COMPOSITE else by_unit)(data, judge)
        if len(both.item):
            yield Stat.SPEARMAN, (judge,), None, None, _spearman(both)
            yield Stat.MEAN_BIAS, (judge,), None, None, both.excess.mean()
    if criterion != POOLED:
        means = {name: mean(*own) for name, own in case_means(data).items() if name}
        yield from ((Stat.SYSTEM_MEAN, (), name, None, own) for name, own in means.items())
        if criterion == COMPOSITE and len(means) <= MAX_SYSTEMS_COMPARED:
            for one, other in combinations(means, 2):
                yield Stat.SYSTEM_DIFFERENCE, (), one, other, means[one] - means[other]


def _spearman(both: Compared) -> float:
    return ranks.plain_spearman(ranks.dense_ranks(both.judge), ranks.dense_ranks(both.human))
