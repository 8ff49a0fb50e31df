"""A rater who is taken as the truth is no rater among others, and no judge on trial."""

from typing import NamedTuple

import pandas as pd

from ratings.formats.spellings import JUDGE
from ratings.stats.judges.reference import MAJORITY, RULINGS
from ratings.stats.settings import Settings


class RowsApart(NamedTuple):
    """`truth` holds the reference's rows, if they are not among `rows`."""

    rows: pd.DataFrame
    truth: pd.DataFrame | None
    notes: list[str]


def set_the_reference_apart(rows: pd.DataFrame, settings: Settings) -> RowsApart:
    name = settings.reference
    is_own = rows["rater"] == name
    if name in (MAJORITY, RULINGS) or not is_own.any():
        return RowsApart(rows, None, [])
    rest, own = rows[~is_own], rows[is_own]
    if (own["rater_kind"] == JUDGE).any():
        return RowsApart(rest, own, [f"The judge {name} is the reference, so it gets no verdict."])
    is_counted = (rest["rater_kind"] != JUDGE) & ~rest["rater"].isin(settings.excluded)
    scored = rest[is_counted & rest["score"].notna()]
    people = scored.groupby("criterion", observed=True)["rater"].nunique()
    if all(people.get(criterion, 0) >= 2 for criterion in own["criterion"].unique()):
        note = (
            f"The reference, {name}, is not counted as a rater: the raters' agreement, their means "
            "and the verdicts leave it out."
        )
        return RowsApart(rest, own, [note])
    note = (
        f"The reference, {name}, also counts as a rater, in the agreement and the verdicts. "
        "Leaving it out needs two other people on every question."
    )
    return RowsApart(rows, None, [note] if len(people) else [])
