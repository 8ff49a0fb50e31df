"""The sections about judges, and about biases."""

from collections.abc import Iterator
from dataclasses import replace

from benchmark.core.wording import counted
from ratings.stats.catalogue import Form, Stat, Table
from ratings.stats.judges.alt_test import PASS_RATE
from ratings.stats.report import chosen, plots
from ratings.stats.report.disagreements import disagreements
from ratings.stats.report.document import (
    Cell,
    Quotes,
    ReportSection,
    ReportTable,
    badge,
    count,
    decided,
    dimensions,
    figure_cell,
    headings,
    kappa_of,
    number,
    present,
    rows_of,
    sign,
    spelled,
)
from ratings.stats.report.scale_words import words_for
from ratings.stats.result import Analysis
from ratings.stats.values import COMPOSITE, POOLED, Value, Values

WIDER = (
    "Where a wider interval decided a verdict, it stands beside it. It allows for votes, for "
    "checkpoints, or for the number of dimensions or judges."
)
_PARTS = {"tuning": "Tuning cases", "held_out": "Held-out cases"}


def one_judge(result: Analysis, judge: str, quotes: Quotes | None = None) -> ReportSection:
    """With several judges each is folded away, and opens with its own verdict."""
    judges = result.summary.judges
    several = len(judges) > 1
    suffix = f"-{judges.index(judge) + 1}" if several else ""
    own = chosen.of_judge(result, judge)
    paragraphs = [f"{own.sentence} {own.detail}", *own.points] if several else []
    tables = [_verdicts(result, judge, suffix), *_convergence(result, judge, suffix)]
    tables += [*_choices(result, judge, suffix), *_orders(result, judge, suffix)]
    tables += [*_with_each_rater(result, judge, suffix), *_confusion(result, judge, suffix)]
    figures = []
    if getattr(result.get(Stat.JUDGE_GAP, POOLED, judge), "value", None) is not None:
        figures += [plots.forest(result, judge, suffix), plots.gaps(result, judge, suffix)]
    if any(map(any, result.tables["judge_confusion"].get(judge, ()))):
        figures += [plots.confusion(result, judge, suffix)]
    if result.tables["scatter"].get(judge):
        figures += [plots.scatter(result, judge, suffix)]
    if several:
        tables += disagreements(result, judge, suffix, quotes)
    title = f"{judge}: {own.word}" if several else f"Can {judge} stand in for a rater?"
    return ReportSection(f"judge{suffix}", title, paragraphs, tables, figures, folded=several)


def _verdicts(result: Analysis, judge: str, suffix: str) -> ReportTable:
    rows = []
    for criterion, title in rows_of(result).items():
        found = result.get(Stat.JUDGE_GAP, criterion, judge)
        rows.append(
            [
                Cell(title),
                number(result.get(Stat.JUDGE_GAP_HUMAN_KAPPA, criterion, judge)),
                number(result.get(Stat.JUDGE_GAP_JUDGE_KAPPA, criterion, judge)),
                number(found),
                decided(found),
                _alt_test(result.get(Stat.ALT_TEST_WINNING_RATE, criterion, judge)),
            ]
        )
    note = (
        f"{WIDER} The alt-test (epsilon {result.settings.epsilon:g}) shows the share of raters "
        "that the judge, with that allowance, outdoes; half is a pass. It ignores the clustering "
        "of cases, and its authors advise three or more raters."
    )
    columns = ["Dimension", "Rater with rater", "Judge with rater", "Gap", "Verdict", "Alt-test"]
    return ReportTable(
        f"verdicts{suffix}", f"Verdict on {judge}, by dimension", columns, rows, note
    )


def _alt_test(rate: Value | None) -> Cell:
    if rate is None or rate.value is None:
        return replace(number(rate), numeric=False)
    return Cell(f"{'passes' if rate.value >= PASS_RATE else 'fails'} ({rate.value:.0%})")


def _convergence(result: Analysis, judge: str, suffix: str) -> Iterator[ReportTable]:
    if not result.get(Stat.SPEARMAN, POOLED, judge):
        return
    columns = Stat.shown_in(Table.CONVERGENCE)
    rows = [
        [
            Cell(title),
            count(getattr(result.get(Stat.SPEARMAN, criterion, judge), "n", 0)),
            *(number(result.get(name, criterion, judge)) for name in columns),
        ]
        for criterion, title in rows_of(result, composite=True).items()
    ]
    yield ReportTable(
        f"convergence{suffix}",
        f"Convergence of {judge} with the raters' mean",
        ["Dimension", "Units", *headings(columns)],
        rows,
        f"The offset is the judge minus the raters' mean, in {words_for(result).points}.",
    )


_CHOICES = {
    "same": "Both prefer the same response",
    "both_tie": "Both see a tie",
    "opposite": "They prefer opposite responses",
    "judge_tie": "The raters prefer one, and the judge sees a tie",
    "human_tie": "The judge prefers one, and the raters see a tie",
}


def _choices(result: Analysis, judge: str, suffix: str) -> Iterator[ReportTable]:
    name = Stat.PREFERENCE_AGREEMENT_WITH_TIES
    found = result.get(name, COMPOSITE, judge) or result.get(name, POOLED, judge)
    if not (found and found.n and found.counts):
        return
    rows = [
        [
            Cell(text),
            count(found.counts[key]),
            figure_cell(Form.PERCENT, found.counts[key] / found.n),
        ]
        for key, text in _CHOICES.items()
    ]
    note = f"Counting ties, they choose alike in {spelled(found)} of {counted(found.n, 'pair')}."
    if difference := result.subsets.get("comparable", result).get(
        Stat.PAIRED_DIFFERENCE, COMPOSITE, judge
    ):
        note += f" The judge's own paired difference is {spelled(difference)}."
    title = f"Which response {judge} and the raters prefer"
    yield ReportTable(f"choices{suffix}", title, ["Outcome", "Pairs", "Of all"], rows, note)


def _orders(result: Analysis, judge: str, suffix: str) -> Iterator[ReportTable]:
    rows = [
        [
            *(Cell(title), count(found.n), number(found)),
            number(result.get(Stat.JUDGE_GAP_ONE_ORDER, criterion, judge)),
        ]
        for criterion, title in rows_of(result).items()
        if (found := result.get(Stat.FLIP_RATE, criterion, judge)) and found.n
    ]
    if rows:
        yield ReportTable(
            f"orders{suffix}",
            f"What the order of the two responses does to {judge}",
            ["Dimension", "Pairs in both orders", "Flipped by the order", "Gap in one order"],
            rows,
            "Its vote is the mean of the two orders, so its verdict holds only if it is run "
            "in both.",
        )


def _with_each_rater(result: Analysis, judge: str, suffix: str) -> Iterator[ReportTable]:
    rows = [
        [
            *(Cell(each.raters[1]), count(each.n), number(each)),
            number(result.get(Stat.JUDGE_GAP_RATER_KAPPA, POOLED, *each.raters)),
        ]
        for each in result.select(kappa_of(result))
        if each.raters[:1] == (judge,)
    ]
    if rows:
        columns = [
            "Rater",
            "Units",
            "Pooled kappa with the judge",
            "Within dimensions, with other raters",
        ]
        yield ReportTable(f"judge-raters{suffix}", f"{judge} against each rater", columns, rows)


def _confusion(result: Analysis, judge: str, suffix: str) -> Iterator[ReportTable]:
    counts, names = (
        result.tables["judge_confusion"].get(judge, ()),
        result.settings.only_scale.names,
    )
    if any(map(any, counts)) and len(names) <= plots.MOST_LEVELS_LABELLED:
        rows = [[Cell(name), *map(count, own)] for name, own in zip(names, counts, strict=True)]
        note = "Counts of ratings, over all dimensions. A score between two levels is the nearer."
        title, columns = f"Confusion table of {judge}", [f"Judge: {name}" for name in names]
        yield ReportTable(f"judge-counts{suffix}", title, ["Rater", *columns], rows, note)


def comparison(result: Analysis) -> Iterator[ReportSection]:
    judges = result.summary.judges
    parts = {"All cases": result} | {
        t: result.subsets[k] for k, t in _PARTS.items() if k in result.subsets
    }
    if len(judges) < 2 and len(parts) < 2:
        return
    tables = [_side_by_side(result, parts), *_by_dimension(result), *_differences(result)]
    paragraphs = []
    if len(parts) > 1:
        paragraphs.append(
            "A seeded share of the cases is held out. A judge that was tuned on the others looks "
            "better there than it is. One that learned from no case is judged on them all."
        )
    title = "The judges compared" if len(judges) > 1 else "Held-out cases"
    yield ReportSection("comparison", title, paragraphs, tables)


def _side_by_side(result: Analysis, parts: dict[str, Values]) -> ReportTable:
    columns = [Stat.JUDGE_GAP_HUMAN_KAPPA, Stat.JUDGE_GAP_JUDGE_KAPPA, Stat.JUDGE_GAP]
    columns += present(result, [Stat.SPEARMAN, Stat.MEAN_BIAS])
    rows = [
        [
            Cell(f"{judge}, {title.lower()}" if len(parts) > 1 else judge),
            _part_scored(part.get(Stat.JUDGE_COVERAGE, POOLED, judge)),
            count(getattr(part.get(Stat.JUDGE_GAP, POOLED, judge), "cases", 0)),
            *(number(part.get(name, POOLED, judge)) for name in columns),
            decided(part.get(Stat.JUDGE_GAP, POOLED, judge)),
        ]
        for judge in result.summary.judges
        for title, part in parts.items()
        if judge not in result.settings.tuned or title != _PARTS["tuning"]
    ]
    return ReportTable(
        "judges",
        "Pooled figures",
        ["Judge", "Rated units scored", "Cases in the gap", *headings(columns), "Verdict"],
        rows,
        WIDER,
    )


def _part_scored(coverage: Value | None) -> Cell:
    counts = coverage.counts if coverage else None
    return Cell(
        f"{counts['scored'] / counts['rated']:.0%}" if counts and counts["rated"] else "",
        numeric=True,
    )


def _by_dimension(result: Analysis) -> Iterator[ReportTable]:
    judges = result.summary.judges
    if len(judges) > 1 and dimensions(result):
        rows = [
            [
                Cell(title),
                *(badge(result.get(Stat.JUDGE_GAP, criterion, judge)) for judge in judges),
            ]
            for criterion, title in dimensions(result).items()
        ]
        yield ReportTable(
            "judges-by-dimension", "Verdicts by dimension", ["Dimension", *judges], rows
        )


def _differences(result: Analysis) -> Iterator[ReportTable]:
    columns: dict[str, tuple[Values, str]] = {"Gap": (result, Stat.JUDGE_GAP_DIFFERENCE)}
    if result.select(Stat.SPEARMAN_DIFFERENCE):
        columns["Spearman's rho"] = (result, Stat.SPEARMAN_DIFFERENCE)
        if "held_out" in result.subsets:
            columns["Rho on held-out cases"] = (
                result.subsets["held_out"],
                Stat.SPEARMAN_DIFFERENCE,
            )
    rows = [
        [
            Cell(" minus ".join(pair.raters)),
            *(number(part.get(name, POOLED, *pair.raters)) for part, name in columns.values()),
        ]
        for pair in result.select(Stat.JUDGE_GAP_DIFFERENCE)
    ]
    if rows:
        note = "On the units that both scored. The intervals are not adjusted for their number."
        yield ReportTable(
            "judge-differences", "Differences between judges", ["Judges", *columns], rows, note
        )


def biases(result: Analysis) -> Iterator[ReportSection]:
    found = [(Stat.MEAN_BIAS, each) for each in result.select(Stat.MEAN_BIAS)]
    for name in Stat.shown_in(Table.BIASES):
        found += [(name, each) for each in result.select(name, COMPOSITE) or result.select(name)]
    rows = [
        [
            *(
                Cell(name.heading),
                Cell(each.raters[0] if each.raters else "Raters"),
                Cell(name.meaning),
            ),
            number(each),
            Cell("" if each.low is None else "yes" if sign(each) else "no"),
        ]
        for name, each in found
        if each.value is not None
    ]
    if rows:
        note = (
            f"In {words_for(result).points}. These are associations, not causes, "
            "and among several intervals one may exclude zero by chance."
        )
        unmeasured = {name.heading.lower(): v.reason for name, v in found if v.value is None}
        note += "".join(
            f" A row for {title} is left out: {why}." for title, why in unmeasured.items()
        )
        columns = ["Bias", "Of", "Measured as", "Estimate", "Excludes zero"]
        yield ReportSection(
            "biases",
            "Biases",
            tables=[ReportTable("biases", "What else moves the scores", columns, rows, note)],
        )
