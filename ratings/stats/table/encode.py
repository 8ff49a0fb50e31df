"""From a checked DataFrame to arrays. Names are sorted, so the order of rows does not matter."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmark.core.jackknife import Floats, Indices
from benchmark.core.scales import CHECKLIST, PREFERENCE
from ratings.formats.spellings import JUDGE, RIGHT
from ratings.stats.resampling import Resampling
from ratings.stats.settings import Settings
from ratings.stats.table.data import DUEL, Items, JudgeRows, Mask, Ratings, Scores, unknown


def encode(rows: pd.DataFrame, settings: Settings) -> Ratings:
    """For rows on the one scale of `settings`."""
    scale = settings.only_scale
    item, item_names = _codes(rows["item"])
    criterion, criteria = _codes(rows["criterion"])
    entry, entries = _codes(rows["entry"])
    cells_an_item = max(len(criteria) * len(entries), 1)
    cell = item * cells_an_item + criterion * len(entries) + entry
    score, is_first = rows["score"].to_numpy(), rows["occasion"].to_numpy() == 1
    is_judge = rows["rater_kind"].to_numpy() == JUDGE
    is_human = ~is_judge & ~np.isnan(score)
    rater = np.zeros(len(rows), np.intp)
    rater[is_human], humans = _codes(rows["rater"][is_human])
    key = cell * len(humans) + rater

    first = np.flatnonzero(is_human & is_first)
    first = first[np.argsort(key[first])]
    again = is_human & ~is_first
    units, row_of_unit, unit = np.unique(cell[first], return_index=True, return_inverse=True)
    items = _items(rows, item, item_names, are_votes=scale.form == PREFERENCE)
    unit_item = units // cells_an_item
    judges, judge_rows = {}, {}
    for name in _codes(rows["rater"][is_judge])[1]:
        own = (rows["rater"] == name).to_numpy() & is_first
        if tuned := settings.tuned.get(name):
            own &= ~pd.Index(items.cluster_names).isin(tuned.cases)[items.cluster[item]]
        asked = np.isin(items.cluster[unit_item], items.cluster[item[own]])
        judges[name], judge_rows[name] = _judged(rows[own], cell[own], units, asked)

    # A criterion that only a judge scored is no dimension of this analysis.
    rated, unit_criterion = np.unique(criterion[first][row_of_unit], return_inverse=True)
    is_a_checklist = scale.form == CHECKLIST
    return Ratings(
        scale=replace(scale, form=DUEL) if _is_a_duel(items, unit_item) else scale,
        criteria=[criteria[index] for index in rated],
        humans=humans,
        items=items,
        unit_item=unit_item,
        unit_criterion=unit_criterion,
        scores=Scores(
            unit=unit,
            rater=rater[first],
            score=score[first],
            repeat=_look_up(key[first], key[again], score[again])
            if again.any()
            else unknown(len(first)),
            side=rows["side"].to_numpy()[first],
            position=rows["position"].to_numpy()[first],
        ),
        judges=judges,
        resampling=Resampling(settings.bootstrap, settings.seed),
        judge_rows=judge_rows,
        unit_points=rows["points"].to_numpy()[first][row_of_unit] if is_a_checklist else None,
        unit_entry=np.array(entries, object)[entry[first][row_of_unit]] if is_a_checklist else None,
        case_weights=np.array([settings.weights.get(name, 1.0) for name in items.cluster_names])
        if settings.weights
        else None,
        bad=np.array([settings.bad.get(criteria[index], np.nan) for index in rated], float),
    )


def cases_of(rows: pd.DataFrame) -> pd.Series:
    """Each row's case. An item for which no row names one is a case of its own."""
    item, names = _codes(rows["item"])
    case, is_given = np.array(names, object), (rows["cluster"] != "").to_numpy()
    case[item[is_given]] = rows["cluster"].to_numpy(object)[is_given]
    return pd.Series(case[item], rows.index, dtype=object)


def without_learned(rows: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Without a tuned judge's rows on the cases that it learned from, as `encode` sees them."""
    if not settings.tuned:
        return rows
    case, is_learned = cases_of(rows), np.zeros(len(rows), bool)
    for name, tuned in settings.tuned.items():
        is_learned |= (rows["rater"] == name).to_numpy() & case.isin(tuned.cases).to_numpy()
    return rows[~(is_learned & (rows["rater_kind"] == JUDGE))]


def _judged(
    rows: pd.DataFrame, cell: Indices, units: Indices, asked: Mask
) -> tuple[Floats, JudgeRows]:
    """A judge's score is the mean of its two orders. If either has no score, it has none."""
    is_second = pd.Series(cell).duplicated().to_numpy()
    score, side = rows["score"].to_numpy(), np.where(rows["side"] == RIGHT, -1.0, 1.0)
    votes, sides = (
        np.column_stack([_look_up(units, cell[at], column[at]) for at in (~is_second, is_second)])
        for column in (score, side)
    )
    scores = np.where(np.isnan(sides[:, 1]), votes[:, 0], votes.mean(axis=1))
    votes[np.isnan(scores)] = np.nan
    return scores, JudgeRows(asked, votes, sides)


def _is_a_duel(items: Items, rated: Indices) -> bool:
    if items.opponent is None:
        return False
    matches = set(zip(items.system[rated], items.opponent[rated], strict=True))
    return len(matches) == 1 and len(set(matches.pop())) == 2


def _codes(cells: Any) -> tuple[Indices, list[str]]:
    codes, distinct = pd.factorize(cells)
    names, rank = np.unique(np.asarray(distinct, dtype=object), return_inverse=True)
    return rank[codes], names.tolist()


def _look_up(wanted: Indices, keys: Indices, values: Floats) -> Floats:
    found: Floats = np.append(values, np.nan)[pd.Index(keys).get_indexer(wanted)]
    return found


def _items(rows: pd.DataFrame, item: Indices, names: list[str], *, are_votes: bool) -> Items:
    def by_item(column: str, given: pd.Series, default: Any, dtype: type) -> Any:
        _, first = np.unique(item[given], return_index=True)
        where = np.flatnonzero(given)[first]
        values: NDArray[Any] = np.full(len(names), default, dtype=dtype)
        values[item[where]] = rows[column].iloc[where].to_numpy()
        return values

    own_names = np.array(names, dtype=object)
    cluster, cluster_names = _codes(by_item("cluster", rows["cluster"] != "", own_names, object))
    if are_votes:
        both = [
            by_item(column, rows[column] != "", "", object) for column in ("system", "opponent")
        ]
        codes, system_names = _codes(np.concatenate(both))
        (system, opponent), no_arm = np.split(codes, 2), np.zeros(len(names), np.intp)
        no_length = np.full(len(names), np.nan)
        return Items(
            names, cluster, cluster_names, system, system_names, no_arm, no_length, opponent
        )
    system, system_names = _codes(by_item("system", rows["system"] != "", "", object))
    arm = by_item("arm", rows["arm"] > 0, 0, np.intp)
    if not arm.any() and len(system_names) == 2 and all(system_names):
        arm = system + 1
    length = by_item("length", rows["length"].notna(), np.nan, float)
    return Items(names, cluster, cluster_names, system, system_names, arm, length)


def joined(*parts: pd.DataFrame) -> pd.DataFrame:
    names = dict.fromkeys(parts[0].select_dtypes("category").columns, "category")
    return pd.concat(parts, ignore_index=True).astype(names | {"rater": "category"})
