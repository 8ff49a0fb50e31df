"""Whether a column's cells behave as a rater's do, whatever language its header is in."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmark.core.jackknife import Floats
from ratings.formats.scores.declared import DeclaredScales
from ratings.formats.scores.sheets import RatingSheet

# A rater may match the others' median on a few rows by chance, and their mean hardly ever.
_TELLING_ROWS = {"mean": 6, "rounded mean": 20, "median": 20, "highest": 20, "lowest": 20}
_MOST_COMPARED, _SAMPLED_ROWS = 30, 2000
_FEWEST_TO_FOLLOW, _FEWEST_FOR_A_PATTERN = 5, 12
_FOLLOWING, _FOLLOWING_IN_WORDS = 0.4, 0.75
"""Correlations with the others' mean. Words are fitted to it, so they need more."""


class ScoreColumns:
    """A table's columns of scores, each of which is seen against the others."""

    def __init__(self, sheet: RatingSheet, headers: Sequence[str], scales: DeclaredScales) -> None:
        is_ordered = len(scales.all) == 1 and not scales.all[0].nominal
        self._sheet, self._is_comparable = sheet, len(headers) <= _MOST_COMPARED
        self._numbers = pd.DataFrame(
            {each: _numbers(sheet.cells[each], scales) for each in headers if is_ordered}
        )
        self._totals, self._counts = self._numbers.sum(axis=1), self._numbers.count(axis=1)

    def derived_as(self, header: str) -> str:
        """What the column is of all the others in every row, such as "mean", if anything."""
        if header not in self._numbers or self._numbers.shape[1] < 3 or not self._is_comparable:
            return ""
        whole = self._numbers.dropna()
        return _summary_of(whole[header].to_numpy(), whole.drop(columns=header).to_numpy())

    def follows_the_others(self, header: str) -> bool:
        if header not in self._numbers:
            return False
        own = self._numbers[header]
        return _correlation(own, (self._totals - own) / (self._counts - 1)) >= _FOLLOWING

    def counts_off_the_rows(self, header: str) -> bool:
        """As a round or a turn does, beside raters who follow each other and count nothing."""
        if header not in self._numbers or self._numbers.shape[1] < 3:
            return False
        if not _is_a_count(self._numbers[header].to_numpy()) or self.follows_the_others(header):
            return False
        others = self._numbers.drop(columns=header)
        if any(_is_a_count(cells.to_numpy()) for _, cells in others.items()):
            return False
        return _correlation(others.iloc[:, 0], others.iloc[:, 1:].mean(axis=1)) >= _FOLLOWING

    def are_followed_in_words(self, header: str) -> bool:
        """Whether a column of words, such as "gut" and "schlecht", rises and falls with them."""
        if self._numbers.empty:
            return False
        cells = pd.Series(self._sheet.cells[header][:_SAMPLED_ROWS])
        means = (self._totals / self._counts)[cells.isin(self._sheet.said_in(header))]
        by_word = means.groupby(cells, observed=True)
        has_enough = len(means) >= max(_FEWEST_FOR_A_PATTERN, 3 * by_word.ngroups)
        return has_enough and _correlation(by_word.transform("mean"), means) >= _FOLLOWING_IN_WORDS


def _numbers(cells: pd.Categorical, scales: DeclaredScales) -> Floats:
    read = np.array([scales.all[0].read(text) for text in cells.categories], float)
    return np.asarray(read[cells.codes[:_SAMPLED_ROWS]])


def _correlation(one: pd.Series, other: pd.Series) -> float:
    """0 where too little is known."""
    both = pd.DataFrame({"one": one, "other": other}).dropna()
    if len(both) < _FEWEST_TO_FOLLOW or (both.nunique() < 2).any():
        return 0.0
    return float(both["one"].corr(both["other"]))


def _summary_of(own: Floats, others: Floats) -> str:
    if not len(own) or (others == own[:, None]).all(axis=0).any():
        return ""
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
            return name
    return ""


def _is_a_count(numbers: Floats) -> bool:
    """Whether they go up one at a time from 0 or 1: in blocks, or again and again."""
    if len(numbers) < _FEWEST_FOR_A_PATTERN or np.isnan(numbers).any() or numbers[0] not in (0, 1):
        return False
    starts = np.flatnonzero(np.diff(numbers, prepend=np.nan))
    steps, lengths = numbers[starts] - numbers[0], np.diff(starts, append=len(numbers))
    if len(steps) < 2 or not np.array_equal(steps, np.arange(len(steps)) % (steps.max() + 1)):
        return False
    is_one_climb = steps.max() + 1 == len(steps)
    return bool(lengths.min() >= 3 if is_one_climb else (lengths[:-1] == lengths[0]).all())


def describes(sheet: RatingSheet, header: str, owner: str) -> bool:
    """Whether each item, or each rater, has one value in the column, over many repeated rows."""
    rows = pd.DataFrame({"owner": sheet.codes(owner), "cell": sheet.codes(header)})
    distinct = rows.drop_duplicates()
    return len(rows) - len(distinct) >= _FEWEST_FOR_A_PATTERN and distinct["owner"].is_unique
