"""One result from the analyses of several pools. Pooling across scales would favour the widest."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import pandas as pd

from ratings.formats.spellings import JUDGE
from ratings.stats.catalogue import Stat
from ratings.stats.result import Analysis, Summary
from ratings.stats.settings import Settings
from ratings.stats.standard import Standard
from ratings.stats.values import COMPOSITE, POOLED, Value, Values
from ratings.stats.verdicts.deciding import on_all_pools


def join_pools(
    parts: Sequence[Analysis], settings: Settings, standard: Standard, rows: pd.DataFrame
) -> Analysis:
    """A pool's criteria `*` and `composite` become `*:SCALE` and `composite:SCALE`."""
    names = [part.settings.only_scale.declaration for part in parts]
    summary = _summary([part.summary for part in parts], rows, settings)

    def joined(pools: Sequence[Values], subset: str = "") -> list[Value]:
        values = [
            _named(v, name) for name, pool in zip(names, pools, strict=True) for v in pool.values
        ]
        if subset != "held_out":
            return values + _on_all_pools(Stat.JUDGE_GAP, summary.judges, pools, standard)
        fitted = (each.raters[0] for pool in pools for each in pool.select(Stat.HELD_OUT_VERDICT))
        judges = list(dict.fromkeys([*summary.judges, *fitted]))
        strict = replace(standard, chosen=frozenset(judges))
        values += _on_all_pools(Stat.JUDGE_GAP, judges, pools, standard)
        return values + _on_all_pools(Stat.HELD_OUT_VERDICT, judges, pools, strict)

    subsets = {
        name: Values(joined([part.subsets.get(name, Values([])) for part in parts], name))
        for name in dict.fromkeys(name for part in parts for name in part.subsets)
    }
    pools = [
        {"scale": name, "summary": asdict(part.summary), "tables": part.tables}
        for name, part in zip(names, parts, strict=True)
    ]
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    return Analysis(joined(parts), summary, settings, subsets, {"pools": pools}, notes)


def _on_all_pools(
    statistic: str, judges: Sequence[str], pools: Sequence[Values], standard: Standard
) -> list[Value]:
    found = (
        on_all_pools(judge, [pool.get(statistic, POOLED, judge) for pool in pools], standard)
        for judge in judges
    )
    return [replace(each, statistic=statistic) for each in found]


def _named(value: Value, scale: str) -> Value:
    if value.criterion in (POOLED, COMPOSITE):
        return replace(value, criterion=f"{value.criterion}:{scale}")
    return value


def _summary(parts: Sequence[Summary], rows: pd.DataFrame, settings: Settings) -> Summary:
    counted = (rows["rater_kind"] != JUDGE) & rows["score"].notna() & (rows["occasion"] == 1)
    rated = rows[counted & ~rows["rater"].isin(settings.excluded)]
    cases = (
        rated["cluster"].astype(object).where(rated["cluster"] != "", rated["item"].astype(object))
    )
    is_shared = rated.duplicated(["item", "criterion", "entry"], keep=False)
    names = {
        field: sorted({name for part in parts for name in getattr(part, field)})
        for field in ("humans", "judges", "criteria", "systems")
    }
    return Summary(
        **names,
        arms=parts[0].arms,
        items=max(part.items for part in parts),
        clusters=cases.nunique(),
        shared_clusters=cases[is_shared].nunique(),
        scores=sum(part.scores for part in parts),
        simulated=any(part.simulated for part in parts),
        lower_is_better=all(part.lower_is_better for part in parts),
        crowded={name: value for part in parts for name, value in part.crowded.items()},
    )
