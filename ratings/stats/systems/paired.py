"""The two responses to a case, compared."""

from collections.abc import Iterator

import numpy as np

from benchmark.core.jackknife import Floats, Indices
from ratings.stats.catalogue import Stat
from ratings.stats.judges.convergence import by_unit
from ratings.stats.resampling import PROPORTION, Resampling
from ratings.stats.scale_pool import ScalePool, on_each_slice
from ratings.stats.table.data import Ratings, contrasts, means_by
from ratings.stats.values import COMPOSITE, Value, entry

NOT_PAIRED = "no rater scored both responses of a pair (pairs need an arm column, or two systems)"


def case_differences(data: Ratings, judge: str | None = None) -> tuple[Indices, Floats]:
    """The cases, and arm 1 minus arm 2 in each: by the judge, or averaged over the humans."""
    if judge is None:
        unit, rater, score = data.scores.unit, data.scores.rater, data.scores.score
    else:
        unit = np.flatnonzero(~np.isnan(data.judges[judge]))
        rater, score = np.zeros_like(unit), data.judges[judge][unit]
    rows, differences = contrasts(data, unit, rater, score, data.items.arm[data.unit_item][unit])
    cases = data.unit_cluster[unit[rows]]
    first, (means,) = means_by(cases, differences)
    return cases[first], means


def notes(data: Ratings) -> Iterator[str]:
    items = np.unique(data.unit_item)
    items = items[data.items.arm[items] > 0]
    places = data.items.cluster[items] * 2 + data.items.arm[items]
    if len(np.unique(places)) < len(places):
        yield (
            "Some cases hold several pairs. The paired difference, the preferred response and the "
            "liking for a side compare a case's means, and not its single pairs."
        )


def paired_differences(pool: ScalePool) -> Iterator[Value]:
    yield from on_each_slice(pool.numbers, lambda data, name: [paired_difference(data, name)])
    for judge in (None, *pool.numbers.judges):
        yield paired_difference(pool.for_composites, COMPOSITE, judge)


def paired_difference(data: Ratings, criterion: str, judge: str | None = None) -> Value:
    (cases, differences), span = case_differences(data, judge), data.scale.span
    found = data.resampling.mean(
        differences, cases, NOT_PAIRED, (-span, span), data.weights_of(cases)
    )
    return entry(Stat.PAIRED_DIFFERENCE, criterion, [judge] if judge else [], len(cases), found)


def choices_compared(pool: ScalePool) -> Iterator[Value]:
    """How often each judge and the raters prefer the same response."""

    def by_votes(data: Ratings, criterion: str) -> Iterator[Value]:
        for judge in data.judges:
            both = by_unit(data, judge)
            yield from same_choice(
                both.human, both.judge, both.cluster, data.resampling, criterion, judge
            )

    if pool.data.is_of_votes:
        yield from on_each_slice(pool.data, by_votes)
    elif pool.has_numbers:
        for judge in (data := pool.for_composites).judges:
            yield from same_choice(*_choices(data, judge), data.resampling, COMPOSITE, judge)


def _choices(data: Ratings, judge: str) -> tuple[Floats, Floats, Indices]:
    data = data.judged_by(judge)
    (cases, human), (judged_cases, judged) = case_differences(data), case_differences(data, judge)
    cases, of_human, of_judge = np.intersect1d(cases, judged_cases, return_indices=True)
    return human[of_human], judged[of_judge], cases


def same_choice(
    human: Floats, judged: Floats, cases: Indices, how: Resampling, criterion: str, judge: str
) -> list[Value]:
    """How often both choose alike: among the pairs with no tie, and then among all."""
    human, judged = np.sign(human.round(9)), np.sign(judged.round(9))
    decided = human * judged != 0
    kinds = {
        "same": human * judged > 0,
        "opposite": human * judged < 0,
        "human_tie": (human == 0) & (judged != 0),
        "judge_tie": (human != 0) & (judged == 0),
        "both_tie": (human == 0) & (judged == 0),
    }
    counts = {name: int(which.sum()) for name, which in kinds.items()}
    undefined = "the judge or the raters saw a tie in every pair" if len(cases) else NOT_PAIRED
    without_ties = how.mean(kinds["same"][decided] * 1.0, cases[decided], undefined, PROPORTION)
    with_ties = how.mean(np.equal(human, judged) * 1.0, cases, NOT_PAIRED, PROPORTION)
    return [
        entry(
            Stat.PREFERENCE_AGREEMENT,
            criterion,
            [judge],
            decided.sum(),
            without_ties,
            counts=counts,
        ),
        entry(
            Stat.PREFERENCE_AGREEMENT_WITH_TIES,
            criterion,
            [judge],
            len(cases),
            with_ties,
            counts=counts,
        ),
    ]
