"""Rules of thumb about raters' work. A flag is a reason to look, never an exclusion."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from benchmark.core.rubric import Score

Scores = Mapping[str, Mapping[str, Score]]  # by arm, then by question

READING_WORDS_A_SECOND = 240 / 60
SKIMMING_WORDS_A_SECOND = 900 / 60
SECONDS_A_SCORE = 6.0
LEAST_SECONDS_A_SCORE = 0.5
LEAST_SCORES_FOR_UNIFORM = 6
LEAST_FLAGGED_PAIRS = 2
FAILED_CHECKS_TO_REJECT = 2
SKIPPING = "skipping"
QUALIFYING_DISTANCE = 0.25  # of the scale's range
QUALIFYING_MATCHES = 0.8


def expected_seconds(*, words: float, scores: int) -> float:
    return words / READING_WORDS_A_SECOND + scores * SECONDS_A_SCORE


def is_hurried(*, seconds: float | None, response_words: int, scores: int) -> bool:
    """Too quick to have skimmed the responses, even without the case."""
    least = response_words / SKIMMING_WORDS_A_SECOND + scores * LEAST_SECONDS_A_SCORE
    return seconds is not None and seconds < least


def is_uniform(scores: Scores) -> bool:
    given = [score for by_question in scores.values() for score in by_question.values()]
    return len(given) >= LEAST_SCORES_FOR_UNIFORM and len(set(given)) == 1


def flags(*, rated: int, hurried: int, uniform: int, skipped: int, failed_checks: int) -> list[str]:
    """One quick or uniform pair can be honest; half of them is a habit."""
    habits = {"speeding": hurried, "straight-lining": uniform, SKIPPING: skipped}
    found = [name for name, n in habits.items() if n >= max(LEAST_FLAGGED_PAIRS, rated / 2)]
    if failed_checks:
        found.append(f"{failed_checks} failed attention check{'s' * (failed_checks > 1)}")
    return found


def qualifies(answers: Iterable[tuple[Scores, Scores]], scale: Sequence[Score]) -> bool:
    """Whether (scores, key) pairs are near enough: by mean distance, or by matches for labels."""
    cells = [
        (score, key[arm][question])
        for scores, key in answers
        for arm, by_question in scores.items()
        for question, score in by_question.items()
    ]
    if isinstance(scale[0], str):
        return fmean(given == wanted for given, wanted in cells) >= QUALIFYING_MATCHES
    distance = fmean(abs(int(given) - int(wanted)) for given, wanted in cells)
    return distance <= QUALIFYING_DISTANCE * (len(scale) - 1)


def disagree_widely(scores: Sequence[Score], scale: Sequence[Score]) -> bool:
    """More than half the scale apart (2 on 0-3), or any difference between labels."""
    if isinstance(scale[0], str):
        return len(set(scores)) > 1
    numbers = [int(score) for score in scores]
    return max(numbers) - min(numbers) > (len(scale) - 1) / 2
