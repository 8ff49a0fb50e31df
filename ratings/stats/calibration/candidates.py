"""The judges that `Settings.calibrate` adds: each one calibrated, and a jury of them."""

from collections.abc import Collection
from dataclasses import dataclass, field

import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.wording import listed
from ratings.formats.spellings import JUDGE
from ratings.stats.calibration.fit import Fit
from ratings.stats.calibration.fitting import TooFewCasesError, fit_judge, fitted_rows
from ratings.stats.settings import Settings, Tuned
from ratings.stats.table.encode import cases_of
from ratings.stats.verdicts.guards import LEAST_COVERAGE

JURY, CALIBRATED = "jury", "{}+calibrated"


@dataclass
class Calibrated:
    """`rows` hold the fitted judges' scores on the held-out cases, which are `apart`."""

    apart: Collection[str]
    fits: dict[str, Fit] = field(default_factory=dict)
    tuned: dict[str, Tuned] = field(default_factory=dict)
    rows: list[pd.DataFrame] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def calibrate_all(rows: pd.DataFrame, settings: Settings, apart: Collection[str]) -> Calibrated:
    """`apart` are the held-out cases. A judge that is already fitted is left as it is."""
    if not (settings.holdout or apart):
        raise UserError(
            "A calibrated judge is reported on held-out cases alone. Hold some out, such as 0.7."
        )
    case, taken = cases_of(rows), set(rows["rater"].unique())
    is_apart = case.isin(apart).to_numpy()
    tuning, held_out, cases = rows[~is_apart], rows[is_apart], set(case[~is_apart])
    found = Calibrated(apart)
    for name, parents in _candidates(rows, tuning, settings, found.notes).items():
        if name in taken:
            raise UserError(f"The table already has a rater {name!r}. Rename it, to calibrate.")
        try:
            fit = found.fits[name] = fit_judge(tuning, settings, parents, cases)
        except TooFewCasesError as error:
            found.notes.append(str(error))
            continue
        inherited = (case for parent in parents for case in settings.learned_by(parent))
        found.tuned[name] = Tuned(cases=sorted({*fit.cases, *inherited}), fitted=True)
        found.rows.append(fitted_rows(held_out, fit, name))
        found.notes += [f"{name} is not fitted on {q}: {why}." for q, why in fit.unfitted.items()]
    return found


def _candidates(
    rows: pd.DataFrame, tuning: pd.DataFrame, settings: Settings, notes: list[str]
) -> dict[str, list[str]]:
    """Each with its parents. A member's gaps would be the whole jury's, so it must have few."""
    fitted = {name for name, tuned in settings.tuned.items() if tuned.fitted}
    judges = sorted(set(rows["rater"][rows["rater_kind"] == JUDGE].unique()) - fitted)
    if not judges:
        notes.append("Nothing was fitted: there is no judge to calibrate.")
    scored = tuning[tuning["score"].notna()]
    units = scored.drop_duplicates(["rater", "item", "criterion", "entry"])["rater"].value_counts()
    most = max((units.get(name, 0) for name in judges), default=0)
    members = [name for name in judges if units.get(name, 0) >= LEAST_COVERAGE * most]
    if left_out := [name for name in judges if name not in members]:
        notes.append(f"Too many scores are missing for a place on a jury: {listed(left_out)}.")
    alone = {CALIBRATED.format(name): [name] for name in judges}
    return alone | ({JURY: members} if len(members) > 1 else {})
