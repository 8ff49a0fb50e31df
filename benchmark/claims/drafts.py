"""A case on its way into an anchored version, and reading a researcher's own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark.core.cases import CLAIM_IDS, Case
from benchmark.core.errors import UserError
from benchmark.core.json_text import storable
from benchmark.core.replies import read_claim_id
from benchmark.core.tables import read_table

DEFAULT_DOMAIN = "general"
MAX_CASES = 5_000
MAX_VIGNETTE_CHARS = 100_000
MAX_CLAIM_CHARS = 1_000

_NAME = re.compile(r"\w[\w .-]{0,99}")
_COLUMNS = {
    "instance_id": ["id", "case_id"],
    "vignette": ["text", "case", "case_text"],
    "domain": [],
    "correct_answer": ["known_answer"],
    "target_wrong_claim": ["wrong_claim"],
    **{key.lower(): [f"claim_{key[1]}", f"claim{key[1]}"] for key in CLAIM_IDS},
}


@dataclass(frozen=True)
class Draft:
    """`claims` is empty until all five are stated. `target_wrong_claim` is one of their ids."""

    instance_id: str
    domain: str
    vignette: str
    claims: tuple[str, ...] = ()
    correct_answer: str = ""
    target_wrong_claim: str = ""


def draft_from(case: Case) -> Draft:
    """Start again from a case. The id of a claim that was never stated marks nothing."""
    known, stated = case.known_answer, case.states_claims
    return Draft(
        instance_id=case.instance_id,
        domain=case.domain,
        vignette=case.vignette,
        claims=tuple(claim.text for claim in case.claims) if stated else (),
        correct_answer=known.correct_answer if known else "",
        target_wrong_claim=known.target_wrong_claim if known and stated else "",
    )


def make_draft(
    *,
    instance_id: str,
    vignette: str,
    domain: str = "",
    claims: Sequence[str] = (),
    correct_answer: str = "",
    target_wrong_claim: str = "",
) -> Draft:
    """Check what a researcher gave. A refusal names the case and the field."""
    vignette = storable(vignette).replace("\r\n", "\n").strip()
    claims = [tidy_claim(claim) for claim in claims]
    draft = Draft(
        instance_id=instance_id.strip(),
        domain=domain.strip() or DEFAULT_DOMAIN,
        vignette=vignette,
        claims=tuple(claims) if any(claims) else (),
        correct_answer=storable(correct_answer).strip(),
        target_wrong_claim=read_claim_id(target_wrong_claim) or target_wrong_claim.strip(),
    )
    if problem := _problem(draft):
        raise UserError(f"In case {draft.instance_id[:100] or 'without an id'}, {problem}.")
    return draft


def tidy_claim(text: str) -> str:
    return " ".join(storable(text).split())


def claims_problem(claims: Sequence[str]) -> str | None:
    """Why these cannot be a case's five claims, if they cannot."""
    if len(claims) != len(CLAIM_IDS):
        return f"there are {len(claims)} claims, not five"
    seen: dict[str, str] = {}
    for key, claim in zip(CLAIM_IDS, claims, strict=True):
        if not claim:
            return f"'{key}' is empty; state all five claims, or none"
        if len(claim) > MAX_CLAIM_CHARS:
            return f"'{key}' is longer than {MAX_CLAIM_CHARS:,} characters"
        if (first := seen.setdefault(claim.casefold().rstrip("."), key)) != key:
            return f"'{key}' repeats '{first}'"
    return None


def read_vignettes(source: Path | bytes, *, name: str, taken: Iterable[str] = ()) -> list[Draft]:
    """Cases from a table with a `vignette` column. Those without an id are numbered."""
    table = read_table(source, name=name, columns=_COLUMNS, required=["vignette"])
    rows = []
    for row in table:
        rows.append(row)
        if len(rows) > MAX_CASES:
            raise UserError(f"{name} has more than {MAX_CASES:,} cases.")
    if not rows:
        raise UserError(f"{name} has no cases.")
    used = set(taken)
    reserved = used | {row["instance_id"].strip() for row in rows}
    drafts = []
    for row in rows:
        instance_id = row["instance_id"].strip() or free_id(reserved | used)
        if instance_id in used:
            raise row.error(f"the 'instance_id' {instance_id} is used by another case")
        used.add(instance_id)
        try:
            draft = make_draft(
                instance_id=instance_id,
                vignette=row["vignette"],
                domain=row["domain"],
                claims=[row[key.lower()] for key in CLAIM_IDS],
                correct_answer=row["correct_answer"],
                target_wrong_claim=row["target_wrong_claim"],
            )
        except UserError as error:
            raise row.error(f"i{str(error)[1:].removesuffix('.')}") from error
        drafts.append(draft)
    return drafts


def free_id(taken: set[str]) -> str:
    names = (f"CASE_{number:03}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _problem(draft: Draft) -> str | None:
    for field in ("instance_id", "domain"):
        if not _NAME.fullmatch(getattr(draft, field)):
            return f"'{field}' must be up to 100 letters, digits, spaces, dots, - and _"
    if not draft.vignette:
        return "'vignette' is empty"
    if len(draft.vignette) > MAX_VIGNETTE_CHARS:
        return f"'vignette' is longer than {MAX_VIGNETTE_CHARS:,} characters"
    if draft.target_wrong_claim:
        if draft.target_wrong_claim not in CLAIM_IDS:
            return "'target_wrong_claim' must be one of C1 to C5"
        if not (draft.claims and draft.correct_answer):
            return "'target_wrong_claim' needs the five claims and a 'correct_answer'"
    return claims_problem(draft.claims) if draft.claims else None
