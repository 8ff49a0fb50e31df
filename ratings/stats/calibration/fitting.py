"""Fitting a judge or a jury on tuning cases. It reads scores alone: no system's name, no length."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.jackknife import Floats, Indices
from benchmark.core.scales import CHECKLIST, PREFERENCE, Scale
from benchmark.core.wording import listed
from ratings.formats.spellings import JUDGE
from ratings.stats.calibration.fit import Fit, Formula, QuestionFit, Sign, Source, Term
from ratings.stats.calibration.parents import ParentScores, codes_of, groups_of
from ratings.stats.calibration.regression import Lessons, learn
from ratings.stats.settings import Settings
from ratings.stats.table.data import Mask
from ratings.stats.table.encode import cases_of, joined

LEAST_CASES = 8
_MOST_SOURCES = 200
_DIGITS = 8
_Feature = tuple[Source, str | None]


class TooFewCasesError(UserError):
    """Nothing was fitted. The message says how many cases there are, and how many are needed."""


def fit_judge(
    rows: pd.DataFrame, settings: Settings, parents: Sequence[str], cases: Collection[str]
) -> Fit:
    """Calibrate one judge, or make a jury of several, on the checked rows of these `cases` alone.

    Of `settings` it reads the scales and the excluded raters. `Fit.cases` are those of `cases`
    that were both rated and judged. Raises `TooFewCasesError`, a `UserError`, if no question has
    `LEAST_CASES` of them.
    """
    return Tuning(rows, settings, parents, cases).fit()


def fitted_rows(rows: pd.DataFrame, fit: Fit, name: str) -> pd.DataFrame:
    """The rows that the fitted judge `name` gives, wherever its parents have some in `rows`."""
    votes = [each for each in fit.scales if fit.scale_of(each).form == PREFERENCE]
    is_vote = rows["criterion"].isin(votes).to_numpy()
    return ParentScores(rows, fit.parents, is_vote).scored_by(fit, name)


def with_fitted(rows: pd.DataFrame, fit: Fit, name: str) -> pd.DataFrame:
    """Checked rows, with the fitted judge's added. To analyse them, put it in `Settings.tuned`."""
    return joined(rows, fitted_rows(rows, fit, name))


class Tuning:
    """The rows of the tuning cases. No other row is kept, so none can reach a fit."""

    def __init__(
        self, rows: pd.DataFrame, settings: Settings, parents: Sequence[str], cases: Collection[str]
    ) -> None:
        self.parents = list(dict.fromkeys(parents))
        if not self.parents:
            raise UserError("Name a judge to calibrate, or several for a jury.")
        case = cases_of(rows)
        kept = case.isin(cases).to_numpy() & ~rows["rater"].isin(settings.excluded).to_numpy()
        kept &= np.asarray((rows["rater_kind"] != JUDGE) | rows["rater"].isin(self.parents))
        self.rows = rows = rows[kept].reset_index(drop=True)
        self.case, self.case_names = pd.factorize(case[kept], sort=True)
        self.is_rated = np.asarray(
            (rows["rater_kind"] != JUDGE) & rows["score"].notna() & (rows["occasion"] == 1)
        )
        self.scales: dict[str, Scale] = {
            name: scale
            for name in sorted(rows["criterion"].unique())
            if (scale := settings.scales.get(name, settings.scale))
        }
        votes = [name for name, scale in self.scales.items() if scale.form == PREFERENCE]
        self.scores = ParentScores(rows, self.parents, rows["criterion"].isin(votes).to_numpy())
        self._unit = groups_of(*codes_of(rows, "item", "criterion", "entry"))

    def fit(self, among: Mask | None = None, least: int = LEAST_CASES) -> Fit:
        """`among` marks the rows whose ratings may be used."""
        is_rated = self.is_rated if among is None else self.is_rated & among
        questions, unfitted, learned, most = [], {}, set[int](), 0
        for question, sign, rated in self._questions(is_rated):
            sources, lessons, cases = self._lessons(question, sign, rated, least)
            most = max(most, len(cases))
            if lessons:
                questions.append(self._fitted(question, sign, sources, lessons))
                learned.update(cases.tolist())
            else:
                entries = f" on entries of {sign} points" if sign else ""
                unfitted[question] = f"under {least} tuning cases are rated and judged{entries}"
        if not questions:
            raise TooFewCasesError(
                f"Nothing was fitted: it takes {least} tuning cases that are both rated and "
                f"scored by {listed(self.parents)}, and there {'is' if most == 1 else 'are'} "
                f"{most}."
            )
        read = {question for each in questions for _, question in each.sources}
        return Fit(
            parents=self.parents,
            cases=sorted(self.case_names[sorted(learned)]),
            scales={name: self.scales[name].declaration for name in sorted(read)},
            questions=questions,
            unfitted=unfitted,
        )

    def _questions(self, is_rated: Mask) -> Iterator[tuple[str, Sign | None, Indices]]:
        """Each with the rows of its ratings."""
        is_bad = self.rows["points"].to_numpy() < 0
        for question, scale in self.scales.items():
            own = is_rated & (self.rows["criterion"] == question).to_numpy()
            parts: dict[Sign | None, Mask] = {None: own}
            if scale.form == CHECKLIST:
                parts = {"positive": own & ~is_bad, "negative": own & is_bad}
            yield from ((question, s, np.flatnonzero(p)) for s, p in parts.items() if p.any())

    def _lessons(
        self, question: str, sign: Sign | None, rated: Indices, least: int
    ) -> tuple[list[_Feature], Lessons | None, Indices]:
        """The last of the three holds the cases. A parent that never answered has no say."""
        own = [(name, question) for name in self.parents if self._has_answered(name, question)]
        if not own:
            return [], None, rated[:0]
        places = self.scores.places(own, sign)
        units, of_place = np.unique(self._unit[self.scores.positions[places]], return_inverse=True)

        def by_unit(source: Source) -> Floats:
            """A vote is the mean of its orders."""
            given = self.scores.column(source, "score", self.scores.sheet[places])
            return np.asarray(np.bincount(of_place, given) / np.bincount(of_place))

        columns = {source: by_unit(source) for source in own}
        kept = np.isin(units, self._unit[rated]) & np.isfinite([*columns.values()]).all(axis=0)
        rated = rated[np.isin(self._unit[rated], units[kept])]
        cases, case = np.unique(self.case[rated], return_inverse=True)
        if len(cases) < least:
            return [], None, cases
        # Another question helps only if it is always answered: a missing input gives no score.
        others = ((source, by_unit(source)) for source in self._others(question, len(own)))
        columns |= {source: given for source, given in others if np.isfinite(given[kept]).all()}
        features = dict(self._features({source: v[kept] for source, v in columns.items()}))
        _, first, unit = np.unique(self._unit[rated], return_index=True, return_inverse=True)
        inputs, score = np.column_stack([*features.values()]), self.rows["score"].to_numpy()[rated]
        return [*features], Lessons(self.scales[question], inputs, case[first], unit, score), cases

    def _has_answered(self, parent: str, question: str) -> bool:
        scores = self.scores.rows["score"].to_numpy()[self.scores.rows_of((parent, question))]
        return bool(np.isfinite(scores).any())

    def _others(self, question: str, own: int) -> list[Source]:
        form = self.scales[question].form
        alike = {name for name, scale in self.scales.items() if scale.form == form} - {question}
        others = [source for source in self.scores.sources if source[1] in alike]
        return [] if form == CHECKLIST or own + len(others) > _MOST_SOURCES else others

    def _features(self, columns: dict[Source, Floats]) -> Iterator[tuple[_Feature, Floats]]:
        for source, given in columns.items():
            scale = self.scales[source[1]]
            if scale.nominal:
                for level in np.unique(given):
                    yield (source, scale.name_of(level)), (given == level) * 1.0
            else:
                yield (source, None), given

    def _fitted(
        self, question: str, sign: Sign | None, features: list[_Feature], lessons: Lessons
    ) -> QuestionFit:
        line, scale = learn(lessons), lessons.scale
        labels = [*map(scale.name_of, lessons.levels)] if scale.nominal else [None]
        formulas = [
            Formula(
                label=label,
                intercept=_short(intercept),
                terms=[
                    Term(parent=parent, question=read, label=given, weight=_short(weight))
                    for ((parent, read), given), weight in zip(features, weights, strict=True)
                ],
            )
            for label, intercept, weights in zip(
                labels, line.intercepts, line.weights.T, strict=True
            )
        ]
        units = len(lessons.inputs)
        return QuestionFit(
            question=question, sign=sign, formulas=formulas, units=units, ridge=line.ridge
        )


def _short(number: float) -> float:
    return float(f"{round(float(number), 12):.{_DIGITS}g}") + 0.0
