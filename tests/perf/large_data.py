"""Made-up responses for a study of 10,000 pairs, and its rubric."""

import random

PAIRS = 10_000
QUESTIONS = [f"q{number}" for number in range(10)]
RUBRIC = {"scale": "1-5", "dimensions": [{"key": key, "question": "Good?"} for key in QUESTIONS]}
WORDS = ["plain", "words", "about", "nothing", "much", "at", "all"]


def responses(cases):
    rng = random.Random(0)
    return [
        {
            "prompt": f"Question {case}?",
            "system": system,
            "response": " ".join(rng.choices(WORDS, k=150)),
        }
        for case in cases
        for system in ("alpha-1", "beta-2")
    ]
