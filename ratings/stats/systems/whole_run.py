"""PPI++: what people would have scored a whole run, from their scores of a random part of it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from benchmark.core.jackknife import Estimate, Floats, t_quantile
from ratings.stats.catalogue import Stat
from ratings.stats.proportions import Z
from ratings.stats.resampling import Resampling
from ratings.stats.scale_pool import ScalePool
from ratings.stats.settings import WholeRun
from ratings.stats.systems.differences import MAX_SYSTEMS_COMPARED, difference_of, reaches
from ratings.stats.systems.means import rated_cases
from ratings.stats.systems.votes import matches_of
from ratings.stats.table.as_numbers import as_numbers, facing_one_way
from ratings.stats.table.data import Ratings
from ratings.stats.table.encode import encode
from ratings.stats.values import COMPOSITE, Value, entry, missing

MIN_PPI_CASES, MAX_LABELS = 5, 10
_ByCase = Mapping[str, float]
_BySystem = Mapping[str, _ByCase]
_Bounds = tuple[float, float]


def whole_run_estimates(pool: ScalePool) -> Iterator[Value]:
    """Of mean scores, of win rates, and of each label's share."""
    data, settings = pool.data, pool.settings
    if not (settings.whole_runs or settings.random_cases):
        return
    if settings.whole_runs and pool.has_numbers:  # a bundle may hold these, and not their rows
        yield from _of_runs(pool, _by_case(data), settings.whole_runs)
        return
    judged = _as_if_rated(pool)
    if pool.has_numbers or data.is_of_votes:
        yield from _of_runs(pool, _by_case(data), _runs(judged, _by_case))
        return
    labels = enumerate(data.scale.names) if data.scale.size <= MAX_LABELS else ()
    for criterion, (level, label) in product(data.criteria, labels):
        share = partial(_share_by_case, criterion=criterion, number=data.scale.numbers[level])
        for each in _means(pool, share(data), _runs(judged, share)):
            yield replace(each, criterion=criterion, label=label)


def _as_if_rated(pool: ScalePool) -> dict[str, Ratings]:
    """Each judge's scores, of unrated responses too, as those of a lone rater."""
    rows, is_rated = pool.rows, pool.rows["criterion"].isin(pool.data.criteria)
    own = {judge: rows[is_rated & (rows["rater"] == judge)] for judge in pool.data.judges}
    return {judge: encode(each.assign(rater_kind=""), pool.settings) for judge, each in own.items()}


def _runs(judged: Mapping[str, Ratings], by_case: Callable[[Ratings], _BySystem]) -> list[WholeRun]:
    return [
        WholeRun(system=system, judge=judge, scores=dict(scores))
        for judge, data in judged.items()
        if data.units
        for system, scores in by_case(data).items()
    ]


def _by_case(data: Ratings) -> _BySystem:
    """Each system's mean score in each case, or the part of its votes that it won there."""
    if numbers := as_numbers(data):
        return rated_cases(facing_one_way(numbers))
    votes, names = matches_of(data), data.items.cluster_names
    won = pd.Series(np.concatenate([votes.won, 1 - votes.won]))
    means = won.groupby([np.concatenate([votes.first, votes.second]), np.tile(votes.cluster, 2)])
    found: dict[str, dict[str, float]] = {system: {} for system in votes.systems}
    for (system, case), mean in means.mean().to_dict().items():
        found[votes.systems[system]][names[case]] = mean
    return found


def _share_by_case(data: Ratings, criterion: str, number: float) -> _BySystem:
    own = data.where(np.array(data.criteria)[data.unit_criterion] == criterion)
    return _by_case(replace(own, bad=np.full(len(data.criteria), number))) if own.units else {}


def _bounds_of(pool: ScalePool) -> _Bounds:
    return (pool.numbers.scale.low, pool.numbers.scale.high) if pool.has_numbers else (0, 1)


def _of_runs(pool: ScalePool, rated: _BySystem, runs: Sequence[WholeRun]) -> Iterator[Value]:
    settings = pool.settings
    runs = [run.without(settings.learned_by(run.judge)) for run in runs]
    yield from _means(pool, rated, runs)
    if settings.random_cases:
        yield from _differences(rated, runs, settings.weights, _bounds_of(pool))
        yield from () if settings.weights else _ratings_saved(pool.data, rated, runs)


def _means(pool: ScalePool, rated: _BySystem, runs: Sequence[WholeRun]) -> Iterator[Value]:
    for run in runs:
        human = rated.get(run.system, {})
        both = len(human.keys() & run.scores.keys())
        found = missing("the rated cases were not drawn at random")
        if pool.settings.random_cases:
            found = _estimate(human, run.scores, pool.settings.weights, _bounds_of(pool))
        counts = {"rated": both, "judged_only": len(run.scores) - both}
        yield entry(
            Stat.PPI_MEAN, COMPOSITE, [run.judge], both, found, system=run.system, counts=counts
        )


def ppi_mean(
    human: ArrayLike,
    judged: ArrayLike,
    judged_only: ArrayLike,
    *,
    weights: Floats | None = None,
    bounds: _Bounds = (-math.inf, math.inf),
    small_sample: bool = True,
) -> Estimate:
    """PPI++ for a mean. `human` and `judged` score a random sample; `judged_only` the rest.

    `small_sample` uses t(n-1), widens the error by sqrt(n/(n-2)) and allows for thin evidence;
    without it, plain z.
    """
    y, f, g = (np.asarray(scores, dtype=float) for scores in (human, judged, judged_only))
    if (n := len(y)) < MIN_PPI_CASES:
        return missing(f"it needs {MIN_PPI_CASES} rated cases that the judge also scored")
    share = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    spread = np.concatenate([f, g]).var(ddof=1)
    trust = 0.0
    if len(g) and spread > 1e-12:
        covariance = share @ ((y - share @ y) * (f - share @ f))
        # What an uneven draw leaves over is uneven too, so there the judge's mean is of all cases.
        g, overlap = (g, n / len(g)) if weights is None else (np.concatenate([f, g]), 0)
        trust = float(np.clip(covariance / ((1 + overlap) * spread), 0, 1))
    errors = y - trust * f
    of_the_judge = float((trust * g).var() / len(g)) if trust else 0.0
    value = float((trust * g.mean() if trust else 0) + share @ errors)
    se = math.sqrt(of_the_judge + share**2 @ (errors - share @ errors) ** 2)
    if not small_sample:
        return Estimate(value, value - Z * se, value + Z * se, se, n)
    se, t = se * math.sqrt(n / (n - 2)), t_quantile(0.95, n - 1)
    low, high = bounds
    possible = (low - trust * high, high - trust * low) if math.isfinite(low) else None
    alone = Resampling().mean(errors, np.arange(n), "", possible, weights)
    below, above = (
        max(t * se, math.hypot(t * math.sqrt(of_the_judge), reach)) for reach in reaches(alone)
    )
    value, low, high = np.clip([value, value - below, value + above], *bounds).tolist()
    return Estimate(value, low, high, se, n)


def _estimate(human: _ByCase, judged: _ByCase, weights: _ByCase, bounds: _Bounds) -> Estimate:
    both, rest = sorted(human.keys() & judged.keys()), sorted(judged.keys() - human.keys())
    return ppi_mean(
        [human[case] for case in both],
        [judged[case] for case in both],
        [judged[case] for case in rest],
        weights=np.array([weights.get(case, 1.0) for case in both]) if weights else None,
        bounds=bounds,
    )


def _differences(
    rated: _BySystem, runs: Sequence[WholeRun], weights: _ByCase, bounds: _Bounds
) -> Iterator[Value]:
    """`system` minus the system in `label`: case by case, or else as two samples."""
    span = bounds[1] - bounds[0]
    for judge in dict.fromkeys(run.judge for run in runs):
        judged = {run.system: run.scores for run in runs if run.judge == judge and run.system}
        for pair in combinations(sorted(judged), 2) if len(judged) <= MAX_SYSTEMS_COMPARED else ():
            human, scores = [rated.get(each, {}) for each in pair], [judged[each] for each in pair]
            if scores[0].keys() & scores[1].keys():
                found = _estimate(_minus(*human), _minus(*scores), weights, (-span, span))
            else:
                one, other = (
                    _estimate(*each, weights, bounds) for each in zip(human, scores, strict=True)
                )
                found = difference_of(one, other)
            yield entry(
                Stat.PPI_DIFFERENCE,
                COMPOSITE,
                [judge],
                found.clusters,
                found,
                system=pair[0],
                label=pair[1],
            )


def _minus(one: _ByCase, other: _ByCase) -> dict[str, float]:
    return {case: one[case] - other[case] for case in one.keys() & other.keys()}


def _ratings_saved(data: Ratings, rated: _BySystem, runs: Sequence[WholeRun]) -> Iterator[Value]:
    """How many more ratings the raters alone would have needed for an interval as narrow.

    A rating is one rater's scores for one response.
    """
    humans = max(len(data.humans), 1)
    items = np.unique(data.unit_item[data.scores.unit] * humans + data.scores.rater) // humans
    sides = [each[items] for each in (data.items.system, data.items.opponent) if each is not None]
    totals = np.bincount(np.concatenate(sides), minlength=len(data.items.system_names))
    ratings = dict(zip(data.items.system_names, totals.tolist(), strict=True))
    for run in runs:
        human = rated.get(run.system, {})
        only_rated = {case: score for case, score in run.scores.items() if case in human}
        helped, alone = (
            _estimate(human, each, {}, (-math.inf, math.inf)) for each in (run.scores, only_rated)
        )
        if not (helped.se and alone.se):
            continue
        both, rest = len(only_rated), len(run.scores) - len(only_rated)
        cases = float(np.clip(both * ((alone.se / helped.se) ** 2 - 1), 0, rest))
        saved = Estimate(round(cases * ratings[run.system] / len(human)))
        about = {"system": run.system, "counts": {"cases": round(cases)}}
        yield entry(Stat.PPI_RATINGS_SAVED, COMPOSITE, [run.judge], both, saved, **about)
