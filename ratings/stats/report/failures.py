"""What a report says of a pass-or-fail question: the systems' rates, and then the judge."""

from collections.abc import Iterator, Sequence
from typing import Any

from benchmark.core.wording import counted, listed
from ratings.core.questions import QUESTIONS
from ratings.core.requirement import FAILS, MEETS, UNDECIDED, Requirement, joint_verdict
from ratings.stats.catalogue import Form, Stat
from ratings.stats.course import Course
from ratings.stats.report import plots
from ratings.stats.report.document import (
    NOT_ASKED,
    Cell,
    Figure,
    ReportSection,
    ReportTable,
    Verdict,
    count,
    figure_cell,
    number,
    sentences,
    sign,
    spelled,
)
from ratings.stats.report.next_step import MORE_THAN_IS_PRACTICAL
from ratings.stats.result import Analysis
from ratings.stats.values import Value

OF_THE_SYSTEMS, OF_THE_JUDGE = QUESTIONS["failures"], "Does the judge catch the failures?"
_TWO_BY_TWO = (
    "Among the labelled it caught {caught} failures and missed {missed}, and it flagged "
    "{false_alarms} passes and left {passed}."
)
_MOST_NAMED = 4
_BEST_FIRST = (MEETS, UNDECIDED, FAILS)


def leads(result: Analysis) -> bool:
    """Whether this is what was asked: in so many words, or by having one pass-or-fail question."""
    settings, summary = result.settings, result.summary
    is_all = len(summary.criteria) == 1 and (
        len(summary.humans) == 1 or next(iter(result.pools.values())).settings.only_scale.size == 2
    )
    is_asked = settings.question == "failures" or settings.asks_for_failures
    is_asked |= is_all and not (settings.course.plan or settings.question)
    return is_asked and bool(_all(result, Stat.FAILURE_RATE))


def _all(result: Analysis, statistic: Stat) -> list[Value]:
    return [each for name in result.summary.criteria for each in result.select(statistic, name)]


def _name(result: Analysis, found: Value, name: str | None) -> str:
    """With its question, where several have a bad answer."""
    name = name or "All responses"
    title = result.settings.titles.get(found.criterion, found.criterion)
    return f"{name}, on {title}" if len(result.settings.bad) > 1 else name


def of_the_systems(result: Analysis) -> Verdict:
    rates = _all(result, Stat.FAILURE_RATE)
    known = sorted((each for each in rates if each.value is not None), key=lambda v: v.value or 0)
    if not known:
        return Verdict("no rate yet", f"{_capital(rates[0].reason)}.", question=OF_THE_SYSTEMS)
    ends = list(dict.fromkeys(number(each).text for each in (known[0], known[-1])))
    named = known if len(known) <= _MOST_NAMED else [known[0], known[-1]]
    sentence = "; ".join(
        f"{_name(result, each, each.system)} fails on {spelled(each)}"
        if each.system
        else f"{_name(result, each, 'The responses')} fail on {spelled(each)}"
        for each in named
    )
    return Verdict(
        f"{' to '.join(ends)} fail{', by system' * (len(ends) > 1)}",
        f"{sentence}.",
        sentences(_differences(result), _saved(result)),
        brief=sentences(_differences(result), _saved(result)),
        question=OF_THE_SYSTEMS,
    )


def _capital(text: str | None) -> str:
    return (text or "")[:1].upper() + (text or "")[1:]


def _differences(result: Analysis) -> str:
    found = [v for v in _all(result, Stat.FAILURE_RATE_DIFFERENCE) if v.value is not None]
    clear = [
        f"{each.system} fails {'more' if sign(each) > 0 else 'less'} often than {each.label}"
        + f": the difference is {spelled(each)}" * (len(found) == 1)
        for each in found
        if sign(each)
    ]
    if not clear:
        return "The labels do not tell the systems apart." if found else ""
    if len(clear) > _MOST_NAMED:
        return f"The labels tell {len(clear)} of {len(found)} pairs of systems apart."
    return f"{'; '.join(clear)}."


def _saved(result: Analysis) -> str:
    found = _all(result, Stat.LABELS_SAVED)
    if not found:
        return ""
    saved = round(
        max(sum(v.value or 0 for v in found if v.criterion == c.criterion) for c in found)
    )
    return (
        f"{found[0].raters[0]} saved {'about ' + counted(saved, 'label') if saved else 'no label'}."
    )


def of_judge(result: Analysis, judge: str = "") -> Verdict:
    """Unless one is named, of the study's own judge, or else of the best."""
    verdicts = _all(result, Stat.ACCEPTANCE)
    if not verdicts:
        return Verdict(NOT_ASKED, "No judge has scored these responses.", question=OF_THE_JUDGE)
    best = min(verdicts, key=lambda v: (_BEST_FIRST.index(v.verdict or ""), -(v.value or 0)))
    judge = judge or result.settings.course.judge or result.settings.drawn_by or best.raters[0]
    own = [each for each in verdicts if each.raters == (judge,)]
    word, course = joint_verdict([each.verdict or "" for each in own]), result.settings.course
    found = next((each for each in own if each.verdict == word), None)
    if found is None:
        return Verdict(UNDECIDED, f"{judge} scored no labelled response.", question=OF_THE_JUDGE)
    catches, alarms = (
        result.get(each, found.criterion, judge)
        for each in (Stat.CATCH_RATE, Stat.FALSE_ALARM_RATE)
    )
    name, counts = _name(result, found, judge), found.counts or {}
    sentence = f"No failure is labelled yet for {name} to catch"
    if catches and catches.value is not None:
        sentence = f"Of the failures, {name} catches {spelled(catches)}"
    if alarms and alarms.value is not None:
        sentence += f", and of the passes it flags {spelled(alarms)}"
    others = [f"{v.raters[0]} ({v.verdict})" for v in verdicts if v.raters != (judge,)]
    return Verdict(
        word,
        f"{sentence}.",
        sentences(
            f"It must {result.settings.require or Requirement()}.",
            f"It cannot meet that, since {found.withheld}." if found.withheld else "",
            _settled_by(course),
        ),
        brief=sentences(
            f"It must {result.settings.require or Requirement()}.",
            _TWO_BY_TWO.format(**counts),
            f"The other judges: {listed(others, 3)}." if others else "",
        ),
        question=OF_THE_JUDGE,
        standing=course.standing,
        next_step=_next_step(result, found, judge),
    )


def _settled_by(course: Course) -> str:
    look = None if course.grown else course.last_look
    return f"The verdict is that of round {look.number}, on {look.cases} labels." if look else ""


def _next_step(result: Analysis, found: Value, judge: str) -> str:
    course = result.settings.course
    if found.verdict == MEETS:
        return f"Export {judge} with its anchors, and check each release with it."
    if found.verdict == FAILS:
        return f"Read where {judge} disagrees with the labels, and change its prompt or model."
    if course.unfinished or (course.plan and not course.last_look):
        return "Finish the labelling that is planned."
    if (found.more_cases or 0) >= MORE_THAN_IS_PRACTICAL:
        return f"Improve {judge}: it is too near what is required for more labels to settle it."
    if found.more_cases:
        more = found.more_cases if found.more_cases < 20 else round(found.more_cases, -1)
        rates = result.select(Stat.FAILURE_RATE, found.criterion)
        left = sum((each.counts or {})["responses"] - each.n for each in rates)
        short = f" Only {left:,} are unlabelled here, so that takes fresh ones." * (left < more)
        return f"Label about {more:,} more responses, drawn in the same way.{short}"
    return f"Have {judge} score the rest." if found.withheld else "Label more responses."


def rates_table(result: Analysis) -> ReportTable:
    rows = [
        [
            Cell(_name(result, each, each.system)),
            count((each.counts or {})["responses"]),
            count(each.n),
            count((each.counts or {})["failures"]),
            number(each),
        ]
        for each in _all(result, Stat.FAILURE_RATE)
    ]
    columns = ["System", "Responses", "Labelled", "Failures seen", "Failure rate"]
    return ReportTable("failure-rates", "Failure rates", columns, rows)


def rates_plot(result: Analysis) -> Figure:
    rates = _all(result, Stat.FAILURE_RATE)
    names = [_name(result, each, each.system) for each in rates]
    return plots.intervals("failure-rates", "Failure rate", names, rates)


def section(result: Analysis) -> Iterator[ReportSection]:
    if _all(result, Stat.FAILURE_RATE):
        tables = [rates_table(result), _differences_table(result), *judge_tables(result)]
        tables = [each for each in (*tables, looks_table(result.settings.course)) if each.rows]
        yield ReportSection("failures", "Failures", tables=tables, figures=[rates_plot(result)])


def _differences_table(result: Analysis) -> ReportTable:
    rows = [
        [Cell(_name(result, each, f"{each.system} minus {each.label}")), number(each)]
        for each in _all(result, Stat.FAILURE_RATE_DIFFERENCE)
    ]
    note = "The intervals are not adjusted for their number." if len(rows) > 1 else ""
    title = "Differences in failure rate"
    return ReportTable("failure-differences", title, ["Systems", "Difference"], rows, note)


def judge_tables(result: Analysis) -> Iterator[ReportTable]:
    verdicts, rates = _all(result, Stat.ACCEPTANCE), (Stat.CATCH_RATE, Stat.FALSE_ALARM_RATE)
    rows = [
        [
            Cell(_name(result, each, each.raters[0])),
            *(number(result.get(rate, each.criterion, *each.raters)) for rate in rates),
            Cell(each.verdict or "", verdict=True),
        ]
        for each in verdicts
    ]
    note = f"A judge must {result.settings.require or Requirement()}."
    columns = ["Judge", *(each.heading for each in rates), "Verdict"]
    yield ReportTable("acceptance", "What each judge catches", columns, rows, note)
    cells = {"Failed": ("caught", "missed"), "Passed": ("false_alarms", "passed")}
    rows = [
        [
            Cell(_name(result, each, each.raters[0])),
            Cell(label),
            *(count((each.counts or {})[name]) for name in names),
        ]
        for each in verdicts
        for label, names in cells.items()
    ]
    note = "Counts of the labelled responses as drawn, without those that split the raters."
    columns = ["Judge", "By the label", "Flagged", "Not flagged"]
    yield ReportTable("two-by-two", "The judge against the labels", columns, rows, note)


def looks_table(course: Course) -> ReportTable:
    rows = [
        [
            count(look.number),
            count(look.cases),
            *(
                _as_it_decided(look.rates, each)
                for each in (Stat.CATCH_RATE, Stat.FALSE_ALARM_RATE)
            ),
            Cell(look.verdict, verdict=True),
            Cell(f"Withdrawn: {look.withdrawn_because}." if look.withdrawn_because else ""),
        ]
        for look in (*course.looks, *course.withdrawn_looks)
        if not look.pools
    ]
    columns = ["Round", "Labels", "Catches", "False alarms", "Verdict", "Remarks"]
    note = "Brackets hold each round's own limits, which allow for the other rounds."
    return ReportTable("rounds", f"{course.judge}, round by round", columns, rows, note)


def _as_it_decided(rates: Sequence[dict[str, Any]], statistic: Stat) -> Cell:
    found = next((each for each in rates if each["statistic"] == statistic), {})
    return figure_cell(Form.RATE, *map(found.get, ("value", "verdict_low", "verdict_high")))


def methods(result: Analysis) -> Iterator[str]:
    if not _all(result, Stat.FAILURE_RATE):
        return
    if judge := result.settings.drawn_by:
        yield (
            "Labelled responses were drawn at random within strata of system and the answer of "
            f"{judge}, and figures about systems weight each by the number that it stands for."
        )
    yield (
        "Failure, catch and false-alarm rates are stratified estimates, with intervals from 4,000 "
        "draws of the strata's shares (Dirichlet) and rates (Beta)."
    )
    yield of_the_systems(result).sentence
    for name in dict.fromkeys(each.raters[0] for each in _all(result, Stat.ACCEPTANCE)):
        found = of_judge(result, name)
        yield f"{found.sentence} {found.detail} Verdict: {found.heading}."
