"""The third question: against a reference standard, what does the judge miss?"""

from collections.abc import Iterator, Sequence
from statistics import fmean

from benchmark.core.wording import listed
from ratings.stats.catalogue import Stat
from ratings.stats.judges.reference import MAJORITY, RULINGS, can_be_matched
from ratings.stats.report.document import (
    NOT_ASKED,
    Cell,
    ReportSection,
    ReportTable,
    Verdict,
    count,
    dimensions,
    number,
    sentences,
    spelled,
)
from ratings.stats.report.headlines import questions_of
from ratings.stats.result import Analysis
from ratings.stats.values import POOLED, Value
from ratings.stats.verdicts.guards import LEAST_COVERAGE

QUESTION = "Against a reference standard, what does the judge miss?"
_MOST_QUESTIONS = 10
_STANDARDS = {MAJORITY: "the raters' majority", RULINGS: "the rulings, or else the majority"}


def standard_of(result: Analysis) -> str:
    return _STANDARDS.get(result.settings.reference, result.settings.reference)


def answer(pools: Sequence[Analysis]) -> Verdict:
    if not pools[0].settings.reference:
        why = "Name one as the reference: gold labels, the raters' majority, or your rulings."
        return Verdict(NOT_ASKED, why, question=QUESTION)
    found = [(pool, best) for pool in pools if (best := _best_judge(pool))]
    too_long = [_too_long(pool) for pool in pools if not can_be_matched(pool.settings.only_scale)]
    if not found:
        why = f"No judge scored anything for which {standard_of(pools[0])} gives an answer."
        why = "" if len(too_long) == len(pools) else why
        return Verdict("cannot tell", sentences(why, *too_long), question=QUESTION)
    judges = sorted({best.raters[0] for _, best in found})
    who = listed(judges) + (
        ", the best over the labels," if len(pools[0].summary.judges) > 1 else ""
    )
    points = [
        f"{title}: right on {_right(own)}{_no_answer(own)}. {_beside_the_commonest(pool, own)} "
        f"{_worst(pool, own)}"
        for pool, best in found
        for key, title in (dimensions(pool) or {POOLED: questions_of(pool)}).items()
        if (own := pool.get(Stat.ACCURACY, key, *best.raters)) and _asked(own)
    ] + too_long
    if len(points) > 1:
        sentence = f"{who} against {standard_of(pools[0])}:"
        return Verdict("by question", sentence, points=points[:_MOST_QUESTIONS], question=QUESTION)
    pool, best = found[0]
    sentence = f"{who} matches {standard_of(pool)} on {_right(best)} units{_no_answer(best)}."
    sentence = sentences(sentence, _beside_the_commonest(pool, best))
    if _answered_enough(pool, best):
        return Verdict(_in_a_word(pool, best), sentence, _worst(pool, best), question=QUESTION)
    why = f"One figure needs answers on {LEAST_COVERAGE:.0%} of the units, and of each label's."
    return Verdict("cannot tell", sentence, sentences(_worst(pool, best), why), question=QUESTION)


def _too_long(pool: Analysis) -> str:
    return (
        f"The scale {pool.settings.only_scale} of {questions_of(pool)} has too many levels to "
        "count a score as right or missed. Group the scores into a few bands."
    )


def commonest(result: Analysis, accuracy: Value) -> Value | None:
    """The accuracy of always giving the commonest answer, on the same units."""
    return result.get(Stat.COMMONEST_ANSWER_ACCURACY, accuracy.criterion, *accuracy.raters)


def _beside_the_commonest(result: Analysis, accuracy: Value) -> str:
    return (
        "Always giving the commonest answer is right on "
        f"{number(commonest(result, accuracy)).text}."
    )


def _parts_found(result: Analysis, accuracy: Value) -> list[float]:
    by_label = result.each(Stat.SENSITIVITY, accuracy.criterion, *accuracy.raters)
    return [each.value for each in by_label if each.value is not None]


def _in_a_word(result: Analysis, accuracy: Value) -> str:
    found = _parts_found(result, accuracy)
    if len(found) > 1 and sum(map(bool, found)) < 2:
        by_label = result.each(Stat.SENSITIVITY, accuracy.criterion, *accuracy.raters)
        bad = map(result.settings.only_scale.name_of, result.settings.bad.values())
        flags = {each.label for each in by_label if each.value}.intersection(bad)
        return "flags everything" if flags else "catches nothing"
    return f"{number(accuracy).text} right (baseline {number(commonest(result, accuracy)).text})"


def _unanswered(found: Value) -> int:
    return (found.counts or {}).get("unanswered", 0)


def _asked(found: Value) -> int:
    return found.n + _unanswered(found)


def _is_covered(found: Value) -> bool:
    return found.n >= LEAST_COVERAGE * _asked(found)


def _answered_enough(result: Analysis, accuracy: Value) -> bool:
    by_label = result.each(Stat.SENSITIVITY, accuracy.criterion, *accuracy.raters)
    return all(map(_is_covered, [accuracy, *by_label]))


def _no_answer(found: Value) -> str:
    return f", and gave no answer on {_unanswered(found):,}" if _unanswered(found) else ""


def _best_judge(result: Analysis) -> Value | None:
    found = (result.get(Stat.ACCURACY, POOLED, judge) for judge in result.summary.judges)
    known = [each for each in found if each and each.value is not None]
    most_units = max((each.n for each in known), default=0)
    fair = [each for each in known if each.n >= 0.9 * most_units]
    fair = [each for each in known if _answered_enough(result, each)] or fair
    return max(
        fair, key=lambda each: fmean(_parts_found(result, each) or [each.value or 0]), default=None
    )


def _right(accuracy: Value) -> str:
    return f"{(accuracy.counts or {})['hits']:,} of {_asked(accuracy):,}"


def _worst(result: Analysis, accuracy: Value) -> str:
    def part_found(each: Value) -> float:
        return (each.counts or {})["hits"] / _asked(each)

    by_label = result.each(Stat.SENSITIVITY, accuracy.criterion, *accuracy.raters)
    flawed = [each for each in by_label if _asked(each) and part_found(each) < 1]
    flawed.sort(key=lambda each: (_is_covered(each), part_found(each)))
    return sentences(*map(_missed, flawed[: 2 if len(result.summary.criteria) == 1 else 1]))


def _missed(sensitivity: Value) -> str:
    if _unanswered(sensitivity):
        found = f"{_right(sensitivity)}{_no_answer(sensitivity)}"
        return f"Of those that are '{sensitivity.label}', it found {found}."
    return (
        f"It missed {(sensitivity.counts or {})['misses']:,} of the {sensitivity.n:,} that are "
        f"'{sensitivity.label}': a sensitivity of {spelled(sensitivity)}."
    )


def section(result: Analysis) -> Iterator[ReportSection]:
    judges_first = [*result.summary.judges, *result.summary.humans]
    raters = [rater for rater in judges_first if result.get(Stat.ACCURACY, POOLED, rater)]
    if not raters:
        return
    questions = dimensions(result) or {POOLED: questions_of(result)}
    cells = [(rater, key, title) for rater in raters for key, title in questions.items()]
    accuracy = [
        [
            Cell(rater),
            Cell(title),
            count(_asked(found)),
            count(_unanswered(found)),
            _share(found),
            _share(commonest(result, found)),
        ]
        for rater, key, title in cells
        if (found := result.get(Stat.ACCURACY, key, rater))
    ]
    by_label = [
        [Cell(rater), Cell(title), *_label_cells(result, each)]
        for rater, key, title in cells
        for each in result.each(Stat.SENSITIVITY, key, rater)
    ]
    columns = [
        "Who",
        "Dimension",
        "Units",
        "No answer",
        "Accuracy",
        Stat.COMMONEST_ANSWER_ACCURACY.heading,
    ]
    tables = [ReportTable("accuracy", "Accuracy", columns, accuracy)]
    if by_label:
        columns = ["Who", "Dimension", "Label", "Found", "Missed", "No answer"]
        columns += ["Sensitivity", "Specificity", "Precision"]
        note = (
            "Sensitivity is the part of a label's units that were found, and specificity the "
            "part of the rest that were left alone. Precision is how often the label was right "
            "when given."
        )
        tables.append(ReportTable("labels", "By label", columns, by_label, note))
    intro = sentences(
        f"The reference is {standard_of(result)}, which is taken to be right.",
        (
            "A rater is compared with the majority of the others, and a unit with no majority is "
            "left out."
        )
        if result.settings.reference in _STANDARDS
        else "",
        f"A percentage is of the units that were answered, and needs {LEAST_COVERAGE:.0%} of them.",
        "A judge's score between two levels counts as the nearer. Intervals are Wilson's, allowing "
        "for units that share a case.",
    )
    title = QUESTION if result.summary.judges else "The raters against a reference standard"
    yield ReportSection("reference", title, [intro], tables)


def _label_cells(result: Analysis, sensitivity: Value) -> list[Cell]:
    key, label = (sensitivity.criterion, *sensitivity.raters), sensitivity.label
    others = (result.get(name, *key, label=label) for name in (Stat.SPECIFICITY, Stat.PRECISION))
    return [
        Cell(label or ""),
        Cell(_right(sensitivity)),
        count((sensitivity.counts or {})["misses"]),
        count(_unanswered(sensitivity)),
        *map(_share, (sensitivity, *others)),
    ]


def _share(found: Value | None) -> Cell:
    return number(found if found and _is_covered(found) else None)
