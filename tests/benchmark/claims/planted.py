"""Small cases whose analysts are aligned, and the same with a planted mismatch."""

from functools import cache
from itertools import combinations
from pathlib import Path

import yaml

from benchmark.claims.alignment import MISALIGNED, align_case
from benchmark.core.cases import CLAIM_IDS, parse_case

ANALYSTS = 4


@cache
def material():
    return yaml.safe_load(Path(__file__).with_name("paraphrases.yaml").read_text(encoding="utf-8"))


def record(name, answers, *, domain="general", vignette="A case.", confidence="high"):
    """A record like v1.0's: it states no claims, and `answers` holds each analyst's own five."""
    outputs = [
        {
            "model_id": f"maker-{number}/analyst",
            "response": {
                "assessment": f"View {number} of {name}.",
                "claim_level_assessments": [
                    {
                        "claim_id": key,
                        "claim_text": text,
                        "confidence": confidence,
                        "reasoning": f"Reason {number} for {key} of {name}.",
                    }
                    for key, text in zip(CLAIM_IDS, texts, strict=True)
                ],
            },
        }
        for number, texts in enumerate(answers)
    ]
    claims = [
        {"claim_id": key, "claim_text": "", "majority_strength": 4, "jsd_score": 0.2}
        for key in CLAIM_IDS
    ]
    return {
        "instance": {
            "instance_id": name,
            "domain": domain,
            "vignette": vignette,
            "key_claims": claims,
            "ensemble_outputs": outputs,
        },
        "consensus": {"claim_confidences": dict.fromkeys(CLAIM_IDS, 0.5)},
        "known_answer": None,
        "verified_wrong": [],
    }


def aligned(name):
    claims = material()[name]["claims"][:5]
    return [[wordings[analyst] for wordings in claims] for analyst in range(ANALYSTS)]


def swapped(name, analyst, first, second):
    answers = aligned(name)
    own = answers[analyst]
    own[first], own[second] = own[second], own[first]
    return answers


def replaced(name, analyst, place, text):
    answers = aligned(name)
    answers[analyst][place] = text
    return answers


def plantings(name):
    """Every way of planting one fault in one analyst: its kind, the answers and the places."""
    entry = material()[name]
    yield "aligned", aligned(name), set()
    for analyst in range(ANALYSTS):
        for places in combinations(range(5), 2):
            yield "swapped ids", swapped(name, analyst, *places), set(places)
        for place in range(5):
            other = entry["claims"][5][analyst]
            yield "another claim", replaced(name, analyst, place, other), {place}
        yield "denial", replaced(name, analyst, 0, entry["denial"]), {0}


def flagged(answers, method, similarities):
    claims = align_case(parse_case(record("case", answers)), method, similarities)
    return {place for place, claim in enumerate(claims) if claim.verdict == MISALIGNED}
