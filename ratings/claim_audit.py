"""The human check of a claim audit: making its study, and its own report."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import yaml
from django.contrib.auth.models import User

from benchmark.claims import human_check
from benchmark.claims.human_check import OPPOSITION, SAME_CLAIM, Answered, HumanCheck, Sampled
from benchmark.claims.wording import coefficient, percent
from benchmark.core.errors import UserError
from benchmark.core.material import Answer, Context, Section
from benchmark.core.resources import DATA_DIR
from benchmark.core.rubric import parse_rubric
from benchmark.datasets import cases_of
from benchmark.versions.audits import AuditReport
from ratings.core.pool import Pool, PoolItem, PoolResponse
from ratings.core.spec import parse_spec
from ratings.exports import rating_rows
from ratings.models import Response, Study
from ratings.studies import create_study

PAIRING = "claim_audit"
DEFAULT_PAIRS, DEFAULT_LOW_CONFIDENCES, MAX_ITEMS = 60, 30, 2000
_FINDINGS = {
    SAME_CLAIM: "Pairs of statements under one id that make different claims",
    OPPOSITION: "Low confidences that do not mean opposition",
}


@dataclass(frozen=True)
class Finding:
    key: str
    title: str
    automatic: str
    check: HumanCheck


@dataclass(frozen=True)
class HumanAuditReport:
    dataset: dict[str, str]
    simulated: bool
    findings: list[Finding]

    def to_json(self) -> dict[str, Any]:
        findings = {f.key: {"automatic": f.automatic, **asdict(f.check)} for f in self.findings}
        return {"dataset": self.dataset, "simulated": self.simulated, **findings}

    def to_text(self) -> str:
        who = "simulated raters" if self.simulated else "people"
        lines = [f"Claim audit of {self.dataset['name']} ({self.dataset['hash'][:12]}), by {who}"]
        for finding in self.findings:
            check = finding.check
            lines += [
                "",
                f"{finding.title}: {percent(check.prevalence)}",
                f"  Items with a yes or no: {check.answered} of {check.items}",
                f'  Answers of "cannot tell": {check.undecided} of {check.answers}',
                f"  Automatic answer: {finding.automatic}",
                f"  It agrees with a rater: {percent(check.agreement)}",
                f"  Kappa: {coefficient(check.kappa)}",
                f"  Of the raters' faults it finds: {percent(check.found)}",
                f"  Of the rest it wrongly flags: {percent(check.false_alarms)}",
                f"  Two raters agree: {percent(check.between_people)}",
            ]
        return "\n".join(lines)


def create_audit_study(
    *,
    audit: AuditReport,
    slug: str = "",
    pairs: int = DEFAULT_PAIRS,
    low_confidences: int = DEFAULT_LOW_CONFIDENCES,
    raters: int = 2,
    seed: int = 1,
    owner: User | None = None,
) -> Study:
    """An open study of a seeded sample. Raters see no model name and no automatic verdict."""
    if min(pairs, low_confidences) < 0 or not 0 < pairs + low_confidences <= MAX_ITEMS:
        raise UserError(f"Ask for 1 to {MAX_ITEMS:,} pairs and low confidences in all.")
    dataset = audit.dataset
    cases = list(cases_of(dataset).values())
    sample = human_check.sample_pairs(cases, audit.alignment, pairs, seed)
    sample += human_check.sample_low_confidences(cases, low_confidences, seed)
    if not sample:
        raise UserError(f"{dataset} has no differing statements or low confidences to ask about.")
    rubric = (DATA_DIR / "rubrics" / "claim_audit.yaml").read_text(encoding="utf-8")
    pool = Pool(
        items=[_item(sampled) for sampled in sample],
        rubric=parse_rubric(yaml.safe_load(rubric)),
        pairing=PAIRING,
        source={
            "summary": f"A claim audit of {dataset}, sampled with seed {seed}",
            "dataset": dataset.hash,
            "dataset_name": dataset.name,
            "method": audit.alignment.title,
            "stances_stated": audit.stances is not None,
        },
        scripted=bool(dataset.origin.get("scripted")),
    )
    title = "Do these statements say the same?"
    spec: dict[str, Any] = {"slug": slug or _free_slug(dataset.short_hash), "title": title}
    spec |= {"raters": raters, "seed": seed}
    return create_study(pool=pool, spec=parse_spec(spec), owner=owner)


def audit_report(study: Study) -> HumanAuditReport:
    """Prevalence, and the automatic audit against people. Repeats and excluded raters stay out."""
    answers = defaultdict(list)
    for row in rating_rows(study):
        if row["rater_kind"] != "judge" and row["occasion"] == 1:
            answers[row["item"]].append(str(row["score"]))
    items = defaultdict(list)
    responses = Response.objects.filter(item__in=study.drawn_items).order_by("key")
    for key, case, tags in responses.values_list("key", "item__cluster", "item__tags"):
        items[tags["question"]].append(Answered(case, tags["automatic"], tuple(answers[key])))
    stated = study.source["stances_stated"]
    automatic = {
        SAME_CLAIM: study.source["method"],
        OPPOSITION: "the stated stance" if stated else "the rule that low confidence opposes",
    }
    return HumanAuditReport(
        dataset={"name": study.source["dataset_name"], "hash": study.source["dataset"]},
        simulated=study.simulated,
        findings=[
            Finding(key, title, automatic[key], human_check.check_against_people(items[key]))
            for key, title in _FINDINGS.items()
            if items[key]
        ],
    )


def _item(sampled: Sampled) -> PoolItem:
    text = "\n\n".join(f"### {title}\n\n{passage}" for title, passage in sampled.texts)
    return PoolItem(
        key=sampled.key,
        context=Context((Section("Case", sampled.case.vignette),)),
        responses=[PoolResponse(sampled.key, Answer(text))],
        domain=sampled.case.domain,
        cluster=sampled.case.instance_id,
        dimensions=[sampled.question],
        tags={"question": sampled.question, "automatic": sampled.automatic},
    )


def _free_slug(short_hash: str) -> str:
    stem = f"audit-{short_hash}"
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    slugs = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(slug for slug in slugs if slug not in taken)
