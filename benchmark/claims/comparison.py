"""The same models on two versions: each one's change in score and rank."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from benchmark.core import jackknife
from benchmark.core.jackknife import Estimate, Floats

RESAMPLES = 2000
MIN_CASES_FOR_RANKS = 10
CaseScores = Mapping[str, float]


@dataclass(frozen=True)
class Rank:
    """A rank or a change of rank. The range is missing where there are too few cases."""

    value: int
    low: int | None = None
    high: int | None = None


@dataclass(frozen=True)
class Change:
    """One model, on the cases that it has scored in both versions. Positive `places` are a rise."""

    model: str
    cases: int
    first: float
    second: float
    change: Estimate
    first_rank: Rank
    second_rank: Rank
    places: Rank


def compare_scores(
    scores: Mapping[str, tuple[CaseScores, CaseScores]], *, rng: np.random.Generator
) -> list[Change]:
    """Changes by model, best first on the second version. Each model needs a case in both.

    A change in score has a paired jackknife interval. Ranks jump, which the jackknife cannot
    follow, so theirs come from drawing cases with replacement, alike for all models and versions.
    """
    paired = {model: sorted(a.keys() & b.keys()) for model, (a, b) in scores.items()}
    cases = sorted({case for each in paired.values() for case in each})
    present = np.array([np.isin(cases, each) for each in paired.values()], dtype=float)
    tables = [
        present * [[both[side].get(case, 0.0) for case in cases] for both in scores.values()]
        for side in (0, 1)
    ]
    weights = np.ones((1, len(cases)))
    if min(map(len, paired.values())) >= MIN_CASES_FOR_RANKS:
        draws = rng.multinomial(len(cases), np.full(len(cases), 1 / len(cases)), size=RESAMPLES)
        weights = np.vstack([weights, draws[(draws @ present.T).all(axis=1)]])
    first, second = ((weights @ table.T) / (weights @ present.T) for table in tables)
    before, after = _ranks(first), _ranks(second)
    changes = [
        Change(
            model=model,
            cases=len(paired[model]),
            first=float(first[0, place]),
            second=float(second[0, place]),
            change=jackknife.mean([b[case] - a[case] for case in paired[model]]),
            first_rank=_rank(before[:, place]),
            second_rank=_rank(after[:, place]),
            places=_rank(before[:, place] - after[:, place]),
        )
        for place, (model, (a, b)) in enumerate(scores.items())
    ]
    return sorted(changes, key=lambda change: (change.second_rank.value, change.model))


def _ranks(means: Floats) -> Floats:
    """For each row, one more than the number of models that are better. Ties share a rank."""
    return np.asarray(1 + (means[:, None, :] > means[:, :, None] + 1e-9).sum(axis=2), dtype=float)


def _rank(values: Floats) -> Rank:
    """`values` holds the observed one, then the resampled ones."""
    value = int(values[0])
    if len(values) == 1:
        return Rank(value)
    low = int(np.quantile(values[1:], 0.025, method="lower"))
    high = int(np.quantile(values[1:], 0.975, method="higher"))
    return Rank(value, min(low, value), max(high, value))
