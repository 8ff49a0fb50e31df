"""Names that were left out, or that name no item or rater, and would silently change a count."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from benchmark.core.errors import UserError
from ratings.formats.scores.headers import (
    is_a_code_name,
    is_a_footer,
    is_only_a_summary,
    may_name_a_model,
    names_a_model,
)

NAMING = ("item", "cluster", "system", "criterion", "rater")
_FOOTER_ROWS = 3
_WORDS = {"cluster": "case", "system": "system"}


def filled_down(cells: pd.Categorical) -> pd.Categorical:
    """Merged cells: each name on the first row of its block, and all the blocks of one length."""
    is_given = np.asarray(cells != "")
    starts = np.flatnonzero(is_given)
    if len(starts) < 2 or starts[0] or is_given.all():
        return cells
    lengths, names = np.diff(starts, append=len(cells)), cells.codes[starts]
    if (lengths != lengths[0]).any() or (names[1:] == names[:-1]).any():
        return cells
    return pd.Categorical.from_codes(names.repeat(lengths), dtype=cells.dtype)


def refuse_gaps(scored: pd.DataFrame, file: str) -> None:
    """Where a case or a system seems short of items, those that have none are probably its."""
    for column, word in _WORDS.items():
        is_given = (scored[column] != "").to_numpy()
        if is_given.all() or not is_given.any():
            continue
        named = scored.loc[is_given, ["item", column]].drop_duplicates()
        lacks = ~scored["item"].isin(named["item"].unique()).to_numpy()
        sizes = named.groupby(column, observed=True).size()
        is_short = sizes.min() == 1 or (column == "cluster" and sizes.min() < sizes.max())
        if lacks.any() and is_short:
            at = int(lacks.argmax())
            raise UserError(
                f"{file}, row {scored.index[at]}: the item {scored['item'].iloc[at][:60]!r} has no "
                f"{word}, though others have one. Is it the {word} above, as in merged cells? "
                f"Write the {word} on every row."
            )


def refuse_summaries(scored: pd.DataFrame, file: str, named: Collection[str]) -> None:
    """A row of means under the table is no item and no rater."""
    if scored.empty:
        return
    for word, names in (("rater", _summing_raters(scored, named)), ("item", _footers(scored))):
        for row, name in names.items():
            raise UserError(
                f"{file}, row {row}: is {name[:60]!r} really one more {word}? If it sums up "
                "the others, remove it. If not, rename it."
            )


def _summing_raters(scored: pd.DataFrame, named: Collection[str]) -> pd.Series:
    unmarked = scored["rater"][scored["rater_kind"] == ""].drop_duplicates()
    people = unmarked[~unmarked.isin(named)]
    summing = [
        name
        for name in people
        if len(people) > 1 and is_only_a_summary(name) and not is_a_code_name(name, list(people))
    ]
    return people[people.isin(summing)]


def _footers(scored: pd.DataFrame) -> pd.Series:
    rated = scored[["rater", "item"]].drop_duplicates()
    last = rated.groupby("rater", observed=True).tail(_FOOTER_ROWS)["item"].drop_duplicates()
    footers = [name for name in last if is_a_footer(name, among_numbers=True)]
    others = (name for name in rated["item"].unique() if name not in footers)
    if footers and not all(any(map(str.isdigit, name)) for name in others):
        footers = [name for name in footers if is_a_footer(name, among_numbers=False)]
    return last[last.isin(footers)]


def refuse_unmarked_models(scored: pd.DataFrame, file: str, judges: Collection[str]) -> None:
    """A judge among the raters would pass for agreement between people.

    Two raters have one kappa, whichever of them is a judge.
    """
    unmarked = set(scored["rater"][scored["rater_kind"] == ""].unique()) - set(judges)
    models = sorted(filter(names_a_model, unmarked))
    if models and scored["rater"].nunique() > 2 and not all(map(may_name_a_model, unmarked)):
        raise UserError(
            f"{file}: is the rater {models[0][:60]!r} a person or a judge? Name it as a judge, or "
            "add a 'rater_kind' column that says human or judge."
        )
