"""What an analysis returns."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

from benchmark.core.jackknife import Estimate
from benchmark.core.names import is_scripted
from ratings.stats.settings import Settings

POOLED = "*"
COMPOSITE = "composite"
SIMULATED_LABEL = "Simulated raters: no person gave these scores."
SCRIPTED_LABEL = "Scripted data: whatever is named builtin/... is a script, not a language model."


@dataclass(frozen=True, slots=True)
class Value:
    """One statistic. `reason` says why it has no value, or no interval.

    `clusters` counts what the interval leaves out in turn: cases, or at most 200 groups of them.
    """

    statistic: str
    criterion: str
    raters: tuple[str, ...]
    n: int
    value: float | None
    low: float | None = None
    high: float | None = None
    se: float | None = None
    clusters: int | None = None
    reason: str | None = None
    interval: str | None = None
    system: str | None = None
    pairs: int | None = None
    counts: dict[str, int] | None = None
    verdict: str | None = None
    verdict_low: float | None = None
    verdict_high: float | None = None
    cases: int | None = None
    more_cases: int | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        given = {name: v for name, v in fields.items() if v is not None or name == "value"}
        return given | {"raters": list(self.raters)}

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> Self:
        fields: dict[str, Any] = record | {"raters": tuple(record["raters"])}
        return cls(**fields)


def entry(
    statistic: str, criterion: str, raters: Sequence[str], n: int, found: Estimate, **more: Any
) -> Value:
    return Value(
        statistic,
        criterion,
        tuple(raters),
        int(n),
        value=rounded(found.value),
        low=rounded(found.low),
        high=rounded(found.high),
        se=rounded(found.se),
        clusters=found.clusters or None,
        reason=found.reason,
        interval=getattr(found, "method", None),
        **more,
    )


def missing(reason: str) -> Estimate:
    return Estimate(None, reason=reason)


def rounded(number: float | None) -> float | None:
    """Without the noise of floating point, which would print a zero as -2e-16."""
    return None if number is None else round(float(number), 12) + 0.0


@dataclass(frozen=True)
class Values:
    values: list[Value]

    def get(self, statistic: str, criterion: str = POOLED, *raters: str) -> Value | None:
        """For example `get("spearman", "*", "my-judge")`. Name no rater for all humans."""
        return self._index.get((statistic, criterion, raters))

    def select(self, statistic: str, criterion: str = POOLED) -> list[Value]:
        return [v for v in self.values if v.statistic == statistic and v.criterion == criterion]

    @cached_property
    def _index(self) -> dict[tuple[str, str, tuple[str, ...]], Value]:
        return {(v.statistic, v.criterion, v.raters): v for v in self.values}


@dataclass(frozen=True)
class Summary:
    """What the table holds. Items, clusters and scores are those of the humans."""

    humans: list[str]
    judges: list[str]
    criteria: list[str]
    systems: list[str]
    arms: list[str]
    items: int
    clusters: int
    shared_clusters: int
    scores: int
    simulated: bool
    crowded: dict[str, float]
    """Criteria on which most scores are at one end of the scale, with that share."""


@dataclass(frozen=True)
class Analysis(Values):
    summary: Summary
    settings: Settings
    subsets: dict[str, Values] = field(default_factory=dict)
    """The main figures again: `with_excluded`, `comparable`, `tuning` and `held_out`."""
    tables: dict[str, Any] = field(default_factory=dict)
    """Counts behind the plots, and the largest disagreements."""
    notes: list[str] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        """What must stand on every page and download of made-up data."""
        names = [*self.summary.judges, *self.summary.systems]
        scripted = self.settings.scripted or any(map(is_scripted, names))
        return [SIMULATED_LABEL] * self.summary.simulated + [SCRIPTED_LABEL] * scripted

    def to_dict(self) -> dict[str, Any]:
        return {
            "labels": self.labels,
            "summary": asdict(self.summary),
            "settings": self.settings.model_dump(mode="json"),
            "values": [value.to_dict() for value in self.values],
            "subsets": {k: [v.to_dict() for v in part.values] for k, part in self.subsets.items()},
            "tables": self.tables,
            "notes": self.notes,
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        def values(records: list[dict[str, Any]]) -> list[Value]:
            return [Value.from_dict(record) for record in records]

        return cls(
            values(data["values"]),
            Summary(**data["summary"]),
            Settings.model_validate(data["settings"]),
            {name: Values(values(records)) for name, records in data["subsets"].items()},
            data["tables"],
            data["notes"],
        )

    def to_frame(self) -> Any:
        """The values as a pandas DataFrame."""
        import pandas as pd  # a stored report is shown without it

        return pd.DataFrame([value.to_dict() for value in self.values])
