"""The audit of the released v1.0, against counts that were made separately."""

import json

from tests.benchmark.versions.support import command


def test_the_audit_of_v1(v1):
    report = json.loads(command("audit", "--dataset", "v1.0", "--method", "tfidf", "--json"))
    expected = {
        "claims": 650,
        "claims_without_text": 650,
        "missing_assessments": 403,
        "duplicate_assessments": 0,
        "extra_assessments": 711,
        "assessments_without_text": 566,
        "assessments_without_confidence": 6,
        "unsupported_majorities": 159,
        "pointer_reasonings": 128,
        "undecided_known_answers": 10,
    }
    assert {key: report["counts"][key] for key in expected} == expected
    verdicts = {
        (each["instance_id"], each["claim_id"]): each["verdict"] for each in report["claims"]
    }
    assert verdicts["KA_CR_001", "C4"] == "misaligned"
