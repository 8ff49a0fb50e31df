"""The parents' scores in a table, laid side by side."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmark.core.jackknife import Floats, Indices
from ratings.formats.spellings import DOES_NOT_APPLY, JUDGE, RIGHT, SCORED, UNANSWERED
from ratings.stats.calibration.fit import Fit, QuestionFit, Source, predict
from ratings.stats.table.data import Mask


class ParentScores:
    """A *sheet* holds what is read together: one response's answers, the votes on one pair in one
    order, or one entry of a checklist. `is_vote` marks rows."""

    def __init__(self, rows: pd.DataFrame, parents: Sequence[str], is_vote: Mask) -> None:
        is_own = (rows["rater_kind"] == JUDGE) & rows["rater"].isin(parents)
        self.positions = np.flatnonzero(is_own & (rows["occasion"] == 1))
        """Of `self.rows`, among all the rows."""
        self.rows = own = rows.iloc[self.positions]
        self.sheet = _sheets(own, is_vote[self.positions])
        self._item = groups_of(*codes_of(own, "item", "entry"))
        self._columns = {name: own[name].to_numpy() for name in ("score", "answer", "points")}
        self._rows_of: dict[Source, Indices] = own.groupby(
            ["rater", "criterion"], observed=True
        ).indices

    @property
    def sources(self) -> list[Source]:
        return sorted(self._rows_of)

    def rows_of(self, source: Source) -> Indices:
        return self._rows_of.get(source, np.zeros(0, np.intp))

    def column(self, source: Source, name: str, sheets: Indices) -> Floats:
        """NaN on a sheet for which the parent has no row."""
        found, own = np.full(len(self.sheet), np.nan), self.rows_of(source)
        found[self.sheet[own]] = self._columns[name][own]
        return found[sheets]

    def places(self, sources: Sequence[Source], sign: str | None) -> Indices:
        """One row for each sheet on which these parents were asked their one question.

        Of a pair's two orders, one that a parent never saw is left out, if another is shared.
        """
        asked = np.concatenate([self.rows_of(source) for source in sources])
        _, first, seen = np.unique(self.sheet[asked], return_index=True, return_counts=True)
        places, is_shared = asked[first], seen == len(sources)
        unit = self._item[places]
        places = places[is_shared | ~np.isin(unit, unit[is_shared])]
        if sign is None:
            return np.asarray(places)
        return np.asarray(places[(self._columns["points"][places] < 0) == (sign == "negative")])

    def scored_by(self, fit: Fit, name: str) -> pd.DataFrame:
        """The fitted judge's rows. Where it has no score, the row says that it was asked."""
        answers = zip(*(self._answers(fit, each) for each in fit.questions), strict=True)
        places, score, answer = map(np.concatenate, answers)
        return self.rows.iloc[places].assign(rater=name, score=score, answer=answer)

    def _answers(self, fit: Fit, fitted: QuestionFit) -> tuple[Indices, Floats, NDArray[np.int8]]:
        places = self.places(fitted.own_sources, fitted.sign)
        sheets = self.sheet[places]
        numbers = {source: self.column(source, "score", sheets) for source in fitted.sources}
        score = predict(fitted, fit.scales, numbers)
        said = np.array([self.column(source, "answer", sheets) for source in fitted.own_sources])
        without = np.where((said == DOES_NOT_APPLY).all(axis=0), DOES_NOT_APPLY, UNANSWERED)
        return places, score, np.where(np.isnan(score), without, SCORED).astype(np.int8)


def groups_of(*keys: Indices) -> Indices:
    """A number for each combination of these whole numbers, none of which is negative."""
    group = np.zeros(len(keys[0]), np.intp)
    for key in keys:
        group = group * (int(key.max(initial=0)) + 1) + key
    return np.unique(group, return_inverse=True)[1]


def codes_of(rows: pd.DataFrame, *columns: str) -> list[Indices]:
    return [rows[name].cat.codes.to_numpy(np.intp) for name in columns]


def _sheets(rows: pd.DataFrame, is_vote: Mask) -> Indices:
    item, entry, criterion, rater = codes_of(rows, "item", "entry", "criterion", "rater")
    order = is_vote * (1 + (rows["side"].to_numpy() == RIGHT))
    checklist = rows["points"].notna().to_numpy() * (1 + criterion)
    place = groups_of(item, entry, checklist, order)
    is_second_call = pd.Index(groups_of(place, criterion, rater)).duplicated()
    return groups_of(place, is_second_call)
