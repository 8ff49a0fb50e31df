"""The leaderboard. Runs are ranked together only if they share dataset, prompts and judges."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from benchmark.core.errors import UserError
from benchmark.core.hashing import fingerprint
from benchmark.core.jackknife import Estimate
from benchmark.core.rubric import medley_rubric
from benchmark.models import CaseRun, Run
from benchmark.protocol import standings
from benchmark.protocol.gaming import fixed_answer_tiers
from benchmark.protocol.measures import claim_facts
from benchmark.protocol.results_file import REFERENCE_PROMPTS
from benchmark.protocol.standings import ABILITY_TITLES, MAS, MMS, TIER_TITLES, TITLES, ipsative
from benchmark.runs.finding import all_runs, complete_first, shown_runs
from benchmark.runs.pipeline import specificity_of
from benchmark.versions.datasets import cases_of

_CHUNK = 100


@dataclass
class _Series:
    """A value for each of some cases. A leaderboard has thousands, so they are kept small."""

    cases: list[str] = field(default_factory=list)
    values: "array[float]" = field(default_factory=lambda: array("d"))

    def add(self, case: str, value: float) -> None:
        self.cases.append(case)
        self.values.append(value)

    def by_case(self) -> dict[str, float]:
        return dict(zip(self.cases, self.values, strict=True))


@dataclass
class Standing:
    """One run's scores. `figures` holds, by name, a value for each scored case."""

    run: Run
    counts: Counter[str] = field(default_factory=Counter)
    figures: dict[str, _Series] = field(default_factory=lambda: defaultdict(_Series))
    domains: dict[str, _Series] = field(default_factory=lambda: defaultdict(_Series))
    known_answers: Counter[str] = field(default_factory=Counter)
    ranks: tuple[int, int, int] | None = None

    @property
    def n(self) -> int:
        return self.counts[CaseRun.Status.OK]

    def mean(self, figure: str) -> Estimate:
        is_a_proportion = not figure.endswith(ipsative(""))
        return standings.mean_of(self.figures[figure].by_case(), proportion=is_a_proportion)

    def domain_mean(self, domain: str) -> Estimate:
        return standings.mean_of(self.domains.get(domain, _Series()).by_case())

    @cached_property
    def mms(self) -> Estimate:
        return self.mean(MMS)

    @cached_property
    def specificity(self) -> Estimate:
        values = self.run.specificity
        if values.keys() != set(self.figures[MMS].cases):
            scored = self.run.case_runs.filter(status=CaseRun.Status.OK)
            values = specificity_of(
                self.run, dict(scored.values_list("instance_id", "confidences"))
            )
        if not values:
            return Estimate(None, reason="it needs at least two scored cases")
        return standings.mean_of(values, proportion=False)


@dataclass
class Group:
    """The run that stands for each model, among those that can be ranked together."""

    key: str
    runs: list[Run]

    @property
    def judges(self) -> list[str]:
        return [judge.name for judge in self.runs[0].panel]

    @property
    def title(self) -> str:
        run = self.runs[0]
        names = [judge.label for judge in run.panel]
        judging = f"judged by {', '.join(names)}" if names else "rules-only"
        ours = run.prompts != REFERENCE_PROMPTS
        prompts = f"prompts {run.prompts[:8]}" if ours else "the reference tool's prompts"
        return f"{run.dataset}, {prompts}, {judging}"

    @property
    def score_name(self) -> str:
        return "MMS" if self.judges else "Rules-only MMS"

    @cached_property
    def standings(self) -> list[Standing]:
        """The best first. Those with no scored case come last, with no rank."""
        everyone = standings_of(self.runs)
        scored = [standing for standing in everyone if standing.n]
        ranges = standings.rank_ranges([each.figures[MMS].by_case() for each in scored])
        for standing, ranks in zip(scored, ranges, strict=True):
            standing.ranks = ranks
        return sorted(
            everyone, key=lambda s: (s.ranks[0] if s.ranks else len(everyone) + 1, s.run.model)
        )

    @property
    def scored(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.n]

    @property
    def domains(self) -> list[str]:
        return sorted({domain for standing in self.standings for domain in standing.domains})

    @property
    def same_cases(self) -> bool:
        return len({frozenset(standing.figures[MMS].cases) for standing in self.scored}) <= 1

    @cached_property
    def first_component(self) -> float | None:
        """Of the ten judged dimensions, between models."""
        keys = [dimension.key for dimension in medley_rubric().dimensions]
        judged = [standing for standing in self.scored if standing.figures[MAS].cases]
        return standings.first_component_proportion(
            [[sum(s.figures[key].values) / s.n for key in keys] for s in judged]
        )

    @cached_property
    def fixed_answers(self) -> dict[str, dict[str, float]]:
        """T1 and T2 of answers that never read the case, on the cases that were scored here."""
        cases = cases_of(self.runs[0].dataset)
        used = sorted({key for standing in self.scored for key in standing.figures[MMS].cases})
        facts = [claim_facts(cases[key]) for key in used]
        return fixed_answer_tiers(facts, judged=bool(self.judges)) if facts else {}


def groups() -> list[Group]:
    """The group with the latest scores comes first. They are read only when they are asked for."""
    latest: dict[str, dict[str, Run]] = defaultdict(dict)
    runs = shown_runs().filter(progressive=False)
    for run in complete_first(runs, lambda run: (group_key(run), run.model)):
        latest[group_key(run)].setdefault(run.model, run)
    return [Group(key, list(runs.values())) for key, runs in latest.items()]


def group_key(run: Run) -> str:
    # Judges that a file left unnamed may be anyone, so such a run is compared with no other.
    judges = [(judge.name, judge.prompt_hash or run.identity) for judge in run.panel]
    return fingerprint([run.dataset.hash, run.prompts, judges])[:12]


def standings_of(runs: Iterable[Run]) -> list[Standing]:
    by_run = {run.pk: Standing(run) for run in runs}
    rows = CaseRun.objects.filter(run__in=list(by_run), stage="").values_list(
        "run",
        "instance_id",
        "domain",
        "status",
        "total_score",
        "tier_scores",
        "judged",
        "known_answer",
    )
    for run_id, instance_id, domain, status, total, tiers, judged, known in rows.iterator(_CHUNK):
        standing = by_run[run_id]
        standing.counts[status] += 1
        if known and known["outcome"]:
            standing.known_answers[known["outcome"]] += 1
        if total is not None and tiers:
            standing.domains[domain].add(instance_id, total)
            for name, value in standings.case_figures(total, tiers, judged).items():
                standing.figures[name].add(instance_id, value)
    return list(by_run.values())


def compare(first: Run, second: Run) -> dict[str, Estimate]:
    """First minus second, paired by case, for each headline figure that both have."""
    if first.progressive or second.progressive or group_key(first) != group_key(second):
        raise UserError(
            f"{first} and {second} cannot be compared: they need the same dataset, prompts and "
            "judges, and neither may be progressive."
        )
    found = {standing.run.pk: standing.figures for standing in standings_of([first, second])}
    one, other = found[first.pk], found[second.pk]
    return {
        name: standings.paired_difference(one[name].by_case(), other[name].by_case())
        for name in (TITLES if first.panel else [MMS, *TIER_TITLES])
    }


def repeats_of(run: Run) -> list[Standing]:
    """The runs that differ from this one in their seed alone, itself among them, by seed."""

    def setting(each: Run) -> Any:
        endpoint = each.target.endpoint_id if each.target else None
        return group_key(each), endpoint, {**each.parameters, "seed": None}

    candidates = all_runs().filter(model=run.model, progressive=False).select_related("target")
    shown = (each for each in candidates if each == run or not each.hidden)
    alike = [each for each in shown if setting(each) == setting(run)]
    return standings_of(sorted(alike, key=lambda each: (each.seed, each.pk)))


def leaderboard_json(all_groups: Sequence[Group]) -> dict[str, Any]:
    """`models` has the run that stands for each model. A rank holds within its `group` alone."""
    entries = [_entry(standing, group) for group in all_groups for standing in group.standings]
    runs = sorted((run for g in all_groups for run in g.runs), key=lambda r: (r.started_at, r.pk))
    best_first = complete_first(reversed(runs), lambda run: run.model)
    latest = set({run.model: run.pk for run in reversed(best_first)}.values())
    return {
        "models": [entry for entry in entries if entry["run"] in latest],
        "earlier_runs": [entry for entry in entries if entry["run"] not in latest],
        "groups": [
            {
                "group": group.key,
                "dataset": group.runs[0].dataset.hash,
                "prompts": group.runs[0].prompts,
                "judges": group.judges,
                "same_cases": group.same_cases,
                "first_component": group.first_component,
                "fixed_answers": group.fixed_answers,
            }
            for group in all_groups
        ],
    }


def estimate_json(estimate: Estimate) -> dict[str, Any]:
    ends = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    return (
        ends | {"n": estimate.clusters} | ({"reason": estimate.reason} if estimate.reason else {})
    )


def _entry(standing: Standing, group: Group) -> dict[str, Any]:
    run = standing.run
    headline = {
        MMS: standing.mms,
        MAS: standing.mean(MAS),
        "case_specificity": standing.specificity,
    }
    abilities = list(ABILITY_TITLES) if group.judges else []
    return {
        "model": run.model,
        "run": run.pk,
        "group": group.key,
        "family": run.family,
        "scripted": run.scripted,
        "scripted_judge": any(judge.scripted for judge in run.panel),
        "rules_only": not group.judges,
        "n": standing.n,
        **{status: standing.counts[status] for status in ("failed", "unjudged", "pending")},
        **dict(zip(("rank", "best_rank", "worst_rank"), standing.ranks or [None] * 3, strict=True)),
        **{
            name + suffix: value
            for name, each in headline.items()
            for suffix, value in (("", each.value), ("_low", each.low), ("_high", each.high))
        },
        "tiers": {tier: estimate_json(standing.mean(tier)) for tier in TIER_TITLES},
        "abilities": {name: estimate_json(standing.mean(name)) for name in abilities},
        "ipsative": {name: estimate_json(standing.mean(ipsative(name))) for name in abilities},
        "domains": {d: estimate_json(standing.domain_mean(d)) for d in sorted(standing.domains)},
        "known_answers": dict(sorted(standing.known_answers.items())),
    }
