"""The statistics as their definitions read, slowly, with scikit-learn and SciPy."""

import math
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score


def assert_jackknifed(found, frame, statistic, *, z=False):
    """`frame` holds the rows that contribute, with a `cluster` column."""
    ids = sorted(set(frame["cluster"]))
    group = frame["cluster"].map({name: index % 200 for index, name in enumerate(ids)})
    groups, value = min(len(ids), 200), statistic(frame)
    left_out = np.array([statistic(frame[group != each]) for each in range(groups)])
    forth, back = (np.arctanh, np.tanh) if z else (np.positive, np.positive)
    reach = stats.t.ppf(0.975, groups - 1) * math.sqrt((groups - 1) * forth(left_out).var())
    expected = [value, back(forth(value) - reach), back(forth(value) + reach)]
    assert [found.value, found.low, found.high] == pytest.approx(expected, abs=1e-9)
    assert found.clusters == groups


def by_unit(frame):
    """A row for each unit and a column for each rater, with the humans' mean."""
    keys = ["cluster", "item", "system", "criterion"]
    wide = frame.pivot(index=keys, columns="rater", values="score")
    return wide.assign(mean=wide[humans(wide)].mean(axis=1)).dropna(subset="mean").reset_index()


def humans(wide):
    return [column for column in wide.columns if column.startswith("h")]


def kappa(wide, a, b):
    both = wide[[a, b]].dropna().to_numpy(int)
    return cohen_kappa_score(*both.T, weights="quadratic", labels=range(4))


def observed_and_expected(x, y, *, nominal=False):
    every = np.not_equal.outer(x, y) if nominal else np.subtract.outer(x, y) ** 2
    return np.array([every.trace(), every.sum() / max(len(x), 1)])


def gap_pairs(wide):
    pairs = combinations(humans(wide), 2)
    return [p for p in pairs if wide.dropna(subset=[*p, "judge"])["cluster"].nunique() >= 5]


def gap(wide, pairs, *, nominal=False):
    people, judged = np.zeros(2), np.zeros(2)
    for pair in pairs:
        scores = wide[[*pair, "judge"]].to_numpy()
        complete, criteria = ~np.isnan(scores).any(axis=1), wide["criterion"].to_numpy()
        for criterion in set(criteria):
            a, b, judge = scores[complete & (criteria == criterion)].T
            people += observed_and_expected(a, b, nominal=nominal)
            judged += sum(observed_and_expected(judge, x, nominal=nominal) for x in (a, b))
    return people[0] / people[1] - judged[0] / judged[1]


def alpha_ordinal(wide):
    units = [row[~np.isnan(row)] for row in wide[humans(wide)].to_numpy()]
    scores = np.concatenate(units)
    rank = dict(zip(scores, stats.rankdata(scores), strict=True))

    def spread(values):
        ranks = [rank[value] for value in values]
        return (np.subtract.outer(ranks, ranks) ** 2).sum() / (len(values) - 1)

    return 1 - sum(map(spread, units)) / spread(scores)


def icc_2_1(wide):
    table = wide[humans(wide)].to_numpy()
    n, k = table.shape
    rows, columns = k * table.mean(axis=1).var(ddof=1), n * table.mean(axis=0).var(ddof=1)
    residual = table - table.mean(axis=1, keepdims=True) - table.mean(axis=0) + table.mean()
    error = (residual**2).sum() / ((n - 1) * (k - 1))
    return (rows - error) / (rows + (k - 1) * error + k * (columns - error) / n)
