"""Descriptions of the table: its size, the counts behind the plots, the largest disagreements."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmark.core.jackknife import Estimate, Floats
from ratings.formats.spellings import DOES_NOT_APPLY, JUDGE, SCORED
from ratings.stats.catalogue import Stat
from ratings.stats.judges.convergence import by_response
from ratings.stats.result import Summary
from ratings.stats.scale_pool import ScalePool
from ratings.stats.settings import Settings
from ratings.stats.table.data import Ratings
from ratings.stats.table.distances import distance_on
from ratings.stats.values import POOLED, Value, entry

CROWDED_PROPORTION = 0.7
MOST_MISSES = 15
_DISAGREEMENTS, _SPLITS = 10, 3
_SCATTER_POINTS = 1200


def summarise(
    data: Ratings, numbers: Ratings | None, settings: Settings, *, simulated: bool
) -> Summary:
    items = np.unique(data.unit_item)
    sides = [each[items] for each in (data.items.system, data.items.opponent) if each is not None]
    systems = [data.items.system_names[index] for index in np.unique(sides)]
    return Summary(
        humans=data.humans,
        judges=list(data.judges),
        criteria=data.criteria,
        systems=[system for system in systems if system],
        arms=list(settings.arms or _arm_names(data)),
        items=len(items),
        clusters=len(np.unique(data.unit_cluster)),
        shared_clusters=len(np.unique(data.unit_cluster[data.unit_raters > 1])),
        scores=len(data.scores.score),
        simulated=simulated,
        crowded=_crowded(data),
        lower_is_better=bool(numbers and numbers.lower_is_better),
    )


def _arm_names(data: Ratings) -> list[str]:
    """Each arm is named for its system, where that tells them apart."""
    systems = [np.unique(data.items.system[data.items.arm == arm]) for arm in (1, 2)]
    names = [data.items.system_names[found[0]] if len(found) == 1 else "" for found in systems]
    return names if all(names) and names[0] != names[1] else ["arm 1", "arm 2"]


def _crowded(data: Ratings) -> dict[str, float]:
    criterion_of_score, found = data.unit_criterion[data.scores.unit], {}
    for index, criterion in enumerate(data.criteria):
        counts = np.unique(data.scores.score[criterion_of_score == index], return_counts=True)[1]
        found[criterion] = round(float(counts.max() / counts.sum()), 3)
    return {name: part for name, part in found.items() if part >= CROWDED_PROPORTION}


def tables(data: Ratings, numbers: Ratings | None = None) -> dict[str, Any]:
    """`numbers` holds the responses' scores as numbers, where they can be."""
    distance, judges = distance_on(data.scale), data.judges
    by_level = judges if distance.counts_levels else ()
    return {
        "confusion": _human_confusion(data) if distance.counts_levels else [],
        "judge_confusion": {judge: _judge_confusion(data, judge) for judge in by_level},
        "scatter": {judge: _scatter(numbers, judge) for judge in judges if numbers},
        "disagreements": _largest(data, distance.spread(data)),
        "splits": {name: _splits(part) for name, part in list(data.slices())[1:]},
        "judge_disagreements": {j: _largest(data, distance.miss(data, judges[j])) for j in judges},
    }


def _splits(data: Ratings) -> dict[str, Any]:
    """On one question: the units that split the raters most, and the two levels most confused."""
    distance = distance_on(data.scale)
    found: dict[str, Any] = {"units": _largest(data, distance.spread(data), _SPLITS)}
    if distance.counts_levels and (unlike := np.triu(_human_confusion(data), 1)).any():
        found["levels"] = [int(each) for each in np.unravel_index(unlike.argmax(), unlike.shape)]
        found["share"] = round(float(unlike.max() / unlike.sum()), 3)
    return found


def misses(data: Ratings) -> dict[str, Any]:
    """Where each judge is furthest from the raters: by over half a step, or from most labels."""
    by_judge = {
        judge: distance_on(data.scale).miss(data, data.judges[judge]) for judge in data.judges
    }
    return {
        judge: _largest(data, np.where(distance > data.scale.step / 2, distance, 0), MOST_MISSES)
        for judge, distance in by_judge.items()
    }


def _human_confusion(data: Ratings) -> Any:
    """Every ordered pair of ratings of one unit, so the table is symmetric."""
    counts = data.unit_counts
    return (counts.T @ counts - np.diag(counts.sum(axis=0))).astype(int).tolist()


def _judge_confusion(data: Ratings, judge: str) -> Any:
    """Rows are a human's level, columns the judge's nearest level."""
    data, size = data.judged_by(judge), data.scale.size
    cells = (
        data.levels(data.scores.score) * size + data.levels(data.judges[judge])[data.scores.unit]
    )
    return np.bincount(cells, minlength=size**2).reshape(size, size).tolist()


def _scatter(data: Ratings, judge: str) -> Any:
    """Composites as [human, judge, responses]. Too many distinct ones are put on a grid."""
    both = by_response(data, judge)
    points = np.column_stack([both.human, both.judge])
    for step in (0.01, 0.1, 0.2, 0.5, 1, 2, 5, data.scale.span / 30):
        gridded = ((points / step).round() * step).round(2)
        distinct, counts = np.unique(gridded, axis=0, return_counts=True)
        if len(distinct) <= _SCATTER_POINTS:
            break
    return np.column_stack([distinct, counts]).tolist()


def _largest(data: Ratings, distance: Floats, most: int = _DISAGREEMENTS) -> list[dict[str, Any]]:
    """The units furthest apart, at most one for each response."""
    order = np.lexsort((-data.unit_raters, -distance.round(9)))
    _, first = np.unique(data.unit_item[order], return_index=True)
    units = order[np.sort(first)[:most]]
    return [_describe(data, unit) for unit in units if distance[unit] > 1e-9]


def _describe(data: Ratings, unit: int) -> dict[str, Any]:
    rows = range(*np.searchsorted(data.scores.unit, [unit, unit + 1]))
    item, details = data.unit_item[unit], {}
    if data.items.opponent is not None:
        details["opponent"] = data.items.system_names[data.items.opponent[item]]
    if data.unit_entry is not None:
        details["entry"] = data.unit_entry[unit]
    return {
        **details,
        "item": data.items.names[item],
        "cluster": data.items.cluster_names[data.items.cluster[item]],
        "system": data.items.system_names[data.items.system[item]],
        "criterion": data.criteria[data.unit_criterion[unit]],
        "humans": {data.humans[data.scores.rater[r]]: float(data.scores.score[r]) for r in rows},
        "judges": {j: float(s[unit]) for j, s in data.judges.items() if not np.isnan(s[unit])},
    }


def not_applicable(pool: ScalePool) -> Iterator[Value]:
    """How often each question was found not to apply: by the raters together, and by each judge."""
    rows = pool.rows
    if not (rows["answer"] == DOES_NOT_APPLY).any():
        return
    rows = rows[(rows["occasion"] == 1) & rows["answer"].isin([SCORED, DOES_NOT_APPLY])]
    who = rows["rater"].astype(object).where(rows["rater_kind"] == JUDGE, "")
    for criteria in (np.full(len(rows), POOLED), rows["criterion"].astype(object)):
        answers = (rows["answer"] == DOES_NOT_APPLY).groupby([criteria, who])
        for (criterion, judge), (total, asked) in answers.agg(["sum", "size"]).iterrows():
            found, raters = Estimate(total / asked), [judge] if judge else []
            counted = {"not_applicable": int(total)}
            yield entry(Stat.NOT_APPLICABLE, criterion, raters, asked, found, counts=counted)
