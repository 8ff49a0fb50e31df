"""A plan in words and tables."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmark.core.scales import CHECKLIST, PREFERENCE
from benchmark.core.wording import counted, listed
from ratings.core.requirement import Requirement
from ratings.stats.planning import Aims, Option, OptionInRounds, Plan
from ratings.stats.planning.aims import QuestionPool
from ratings.stats.planning.failures import GOOD_JUDGE, POOR_JUDGE, FailurePlan
from ratings.stats.planning.outcomes import has_few_units
from ratings.stats.planning.panels import PANEL, OptionInPanels, studies_in_panels
from ratings.stats.report.document import (
    Cell,
    ReportSection,
    ReportTable,
    count,
    decimal,
    sentences,
)
from ratings.stats.verdicts.guards import FEW_UNITS_A_CASE
from ratings.stats.verdicts.rule import floor

ForOnePanel = Option | OptionInRounds
AnyOption = ForOnePanel | OptionInPanels


class Advice(NamedTuple):
    """`option` is the design that `text` names, where one will do."""

    title: str
    text: str
    option: AnyOption | None


def plan_section(plan: Plan) -> ReportSection:
    advised = [f"{each.title}: {each.text}" for each in advice(plan)]
    paragraphs = [what_was_planned(plan.question), *advised, *cautions(plan)]
    return ReportSection("plan", "What it takes", paragraphs, plan_tables(plan))


def what_was_planned(aims: Aims) -> str:
    cases = f", from at most {aims.cases:,} cases" if aims.cases else ""
    return (
        f"For {listed(list(map(_in_words, aims.pools)))}{cases}. The aim is to support a judge "
        f"that is as good as a person in {aims.power:.0%} of studies.{_from_the_pilot(aims)}"
    )


def _from_the_pilot(aims: Aims) -> str:
    if not aims.pilot:
        return f" The raters' kappa is taken to be {aims.kappa:g}."
    each = [
        f"on {own.scale}, a kappa of {decimal(own.kappa)} "
        + (f"(standard error {decimal(own.kappa_se)})" if own.kappa_se else "(assumed)")
        + (f" and {own.severity:.0%} of the variance from severity" if own.severity else "")
        for own in map(aims.measured, aims.pools)
    ]
    whose = "the study's simulated raters'" if aims.pilot[0].simulated else "the study's own"
    return f" It starts from {whose} figures and their uncertainty: {'; '.join(each)}."


def _raters_or_cases(plan: Plan) -> Advice:
    best = plan.for_other_raters or max(plan.in_panels, key=lambda o: o.supported_for_other_raters)
    lead = "More raters help most." if best.raters > PANEL else "Three raters are enough."
    text = sentences(
        lead if plan.for_other_raters else "None of these designs is enough. The best:",
        f"{best.raters} raters on {best.pairs} pairs, {PANEL} on each, take {_hours(best.hours)} "
        "expert hours. A good judge is supported for raters like yours in "
        f"{best.supported_for_other_raters:.0%} of studies.",
        *(
            f"The same hours from {PANEL} raters give {each.supported_for_other_raters:.0%}."
            for each in plan.in_panels
            if (each.pairs, each.raters) == (best.pairs, PANEL) and each != best
        ),
    )
    return Advice("For other raters too", text, plan.for_other_raters)


def advice(plan: Plan) -> Iterator[Advice]:
    aims = plan.question
    yield _advice("A fixed design", plan.for_verdict, _falls_short(plan.options))
    yield _advice("In rounds", plan.for_rounds, _falls_short(plan.in_rounds))
    yield from [_raters_or_cases(plan)] if plan.in_panels else []
    title = f"Only for an interval of pooled kappa at most {aims.width:g} wide"
    yield _advice(title, plan.for_width, _falls_short(plan.options, with_the_best=False))
    own: list[ForOnePanel] = [each for each in plan.options if each.pairs == aims.pairs]
    own += [each for each in plan.in_rounds if each.rounds == aims.rounds]
    yield from (_advice("Your design", each, "") for each in own if each.raters == aims.raters)


def cautions(plan: Plan) -> Iterator[str]:
    aims = plan.question
    if plan.lacks_its_pilot:
        yield "The pilot has no kappa with an interval on these scales, so this plan assumes one."
    if aims.kappa <= floor(aims.margin):
        yield (
            f"Raters must agree by more than {floor(aims.margin):g} to be a standard, and you "
            f"expect {aims.kappa:g}. More pairs will not help; a better rubric or training may."
        )
    if any(map(has_few_units, aims.pools)):
        yield (
            f"With under {FEW_UNITS_A_CASE} answers a case on a scale, support at a checkpoint "
            "needs wider limits. Rounds may then cost more than a fixed design."
        )
    if any(pool.scale.form == PREFERENCE for pool in aims.pools):
        yield (
            "The votes are simulated between two close systems. Among several that are far apart, "
            "the judge must also beat always picking the stronger, which can take more pairs."
        )


def plan_tables(plan: Plan) -> list[ReportTable]:
    tables = [_panels_table(plan)] if plan.in_panels else []
    return [*tables, _fixed_table(plan), *([_rounds_table(plan)] if plan.in_rounds else [])]


def _in_words(pool: QuestionPool) -> str:
    if pool.scale.form == CHECKLIST:
        return f"a checklist of {counted(pool.count, 'entry', 'entries')}"
    if pool.scale.form == PREFERENCE:
        return counted(pool.count, "preference") + str(pool.scale).removeprefix(PREFERENCE)
    return f"{counted(pool.count, 'question')} on the scale {pool.scale.declaration}"


def _advice(title: str, option: ForOnePanel | None, otherwise: str) -> Advice:
    if option is None:
        return Advice(title, otherwise, None)
    chance = f"A good judge is supported in {option.supported:.0%} of studies."
    return Advice(title, f"{_design(option)}. {_cost(option)} {chance}", option)


def _design(option: ForOnePanel) -> str:
    if isinstance(option, Option):
        return f"{option.pairs} shared pairs and {option.raters} raters"
    return (
        f"{option.raters} raters, with checkpoints at {listed(list(map(str, option.rounds)))} pairs"
    )


def _cost(option: ForOnePanel) -> str:
    if isinstance(option, Option):
        return f"Expect {_hours(option.hours)} expert hours, which is also the most."
    expected, greatest = _hours(option.expected_hours), _hours(option.greatest_hours)
    return f"Expect {expected} expert hours, and at most {greatest}."


def _hours(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 10 else f"{hours:.1f}"


def _falls_short(options: Sequence[ForOnePanel], *, with_the_best: bool = True) -> str:
    if not options:
        return "There are too few cases for two rounds."
    best = max(options, key=lambda option: option.supported)
    nearest = f"The best reaches {best.supported:.0%}: {_design(best)}."
    is_worth_naming = with_the_best and best.supported > 0
    return sentences("None of these designs is enough.", nearest if is_worth_naming else "")


def _figures(*numbers: float) -> list[Cell]:
    return [Cell(f"{number:,.1f}", numeric=True) for number in numbers]


def _fixed_table(plan: Plan) -> ReportTable:
    aims = plan.question
    rows = [
        [
            *(count(option.raters), count(option.pairs)),
            Cell(f"{option.supported:.0%}", numeric=True),
            Cell(decimal(option.width), numeric=True),
            *_figures(option.hours, option.hours / option.raters),
        ]
        for option in plan.options
    ]
    note = sentences(
        f"{aims.studies:,} simulated studies for each row (seed {aims.seed}), so a percentage may "
        f"be off by up to {100 / aims.studies**0.5:.0f} points. Answers use the whole scale, and "
        "one case's are moderately alike: both are assumptions. Where an answer is rare, or for "
        "the verdict on one of several questions, far more pairs are needed.",
        "Support needs every scale, and the width is the widest's." if aims.pools[1:] else "",
        f"Hours are at {aims.minutes_a_pair:.3g} minutes a pair, without training.",
    )
    columns = [
        "Raters",
        "Shared pairs",
        "Good judge supported",
        "Width",
        "Expert hours",
        "Hours each",
    ]
    return ReportTable("plan", "Fixed designs", columns, rows, note, most_rows=len(rows))


def _panels_table(plan: Plan) -> ReportTable:
    rows = [
        [
            *(count(option.raters), count(option.pairs)),
            Cell(f"{option.supported:.0%}", numeric=True),
            Cell(f"{option.supported_for_other_raters:.0%}", numeric=True),
            *_figures(option.hours, option.hours / option.raters),
        ]
        for option in plan.in_panels
    ]
    studies = studies_in_panels(plan.question)
    note = (
        f"How often a good judge is supported, with {PANEL} raters on each pair. Raters differ "
        "in severity as in your study, and a little in care; in the other tables they are alike. "
        f"With {studies} simulated studies a row, a percentage may be off by up to "
        f"{100 / studies**0.5:.0f} points. Each rater's training comes on top of the hours."
    )
    columns = [
        "Raters",
        "Pairs",
        "For this panel",
        "For raters like them",
        "Expert hours",
        "Hours each",
    ]
    return ReportTable("plan-panels", "Many raters in small panels", columns, rows, note)


def _rounds_table(plan: Plan) -> ReportTable:
    rows = [
        [
            *(count(option.raters), Cell(", ".join(map(str, option.rounds)))),
            Cell(f"{option.supported:.0%}", numeric=True),
            *_figures(option.expected_pairs, option.expected_hours, option.greatest_hours),
        ]
        for option in plan.in_rounds
    ]
    note = (
        "What is expected is the mean for a judge as good as a person. One near the margin takes "
        "nearly every round, and a far worse one few. Raters who run a round ahead add to it."
    )
    columns = [
        "Raters",
        "Checkpoints at",
        "Good judge supported",
        "Expected pairs",
        "Expected hours",
        "Greatest hours",
    ]
    return ReportTable("plan-rounds", "Designs in rounds", columns, rows, note, most_rows=len(rows))


def failure_section(found: FailurePlan) -> ReportSection:
    aims, chosen = found.question, found.chosen
    rows = [
        [
            count(each.labels),
            Cell(f"{each.hours:g}", numeric=True),
            count(round(each.failures_seen)),
            Cell(f"±{each.width / 2:.1%}" if each.width else "too few labels", numeric=True),
            Cell(f"{each.good_judge_meets:.0%}", numeric=True),
            Cell(f"{each.poor_judge_fails:.0%}", numeric=True),
        ]
        for each in found.options
    ]
    columns = ["Labels", "Hours", "Failures seen", "A rate's margin of error"]
    columns += ["A good judge meets", "A poor judge fails"]
    good, poor = (
        f"flags {caught:.0%} of failures and {wrongly:.0%} of passes"
        for caught, wrongly in (GOOD_JUDGE, POOR_JUDGE)
    )
    note = (
        f"From {aims.studies} simulated studies a row. A judge must {Requirement()}. "
        f"The good one {good}; the poor one {poor}."
    )
    paragraph = (
        f"In {chosen.hours:g} hours one rater labels {counted(chosen.labels, 'response')}, drawn "
        f"by a judge from {counted(aims.systems, 'system')} with {aims.cases:,} each, of which "
        f"{aims.failure_rate * 100:g}% fail. That accepts a good judge in "
        f"{chosen.good_judge_meets:.0%} of studies, and turns down a poor one in "
        f"{chosen.poor_judge_fails:.0%}."
    )
    table = ReportTable("plan", "What the hours buy", columns, rows, note)
    return ReportSection("plan", "Plan", paragraphs=[paragraph], tables=[table])
