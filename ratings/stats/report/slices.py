"""The main figures of each slice, side by side."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ratings.stats.catalogue import Stat
from ratings.stats.report.document import (
    Cell,
    ReportSection,
    ReportTable,
    decided,
    dimensions,
    number,
)
from ratings.stats.result import Analysis
from ratings.stats.values import COMPOSITE, POOLED, Value

OF_RATERS = (Stat.MEAN_SCORE, Stat.PAIRED_DIFFERENCE, Stat.KAPPA_WITHIN)
OF_A_JUDGE = (
    Stat.MEAN_SCORE,
    Stat.ACCURACY,
    Stat.CATCH_RATE,
    Stat.FALSE_ALARM_RATE,
    Stat.SPEARMAN,
    Stat.JUDGE_GAP,
)
OF_A_SYSTEM = (Stat.FAILURE_RATE, Stat.SYSTEM_MEAN, Stat.WIN_RATE)
_MOST_COLUMNS = 6
Columns = Mapping[str, list[Value | None]]


def section(result: Analysis) -> Iterator[ReportSection]:
    if not (slices := result.slices):
        return

    def column(
        name: Stat, criterion: str, *raters: str, system: str | None = None
    ) -> list[Value | None]:
        return [part.get(name, criterion, *raters, system=system) for part in slices.values()]

    tables = {"the raters": {name.heading: column(name, POOLED) for name in OF_RATERS}}
    if 0 < len(titles := dimensions(result)) <= _MOST_COLUMNS:
        tables["the raters' mean on each dimension"] = {
            title: column(Stat.MEAN_SCORE, criterion) for criterion, title in titles.items()
        }
    for name in OF_A_SYSTEM if len(systems := result.summary.systems) <= _MOST_COLUMNS else ():
        tables[f"the raters' {name.heading.lower()} of each system"] = {
            system or "All": own
            for system in systems or [""]
            for criterion in (COMPOSITE, POOLED)
            if sum(map(bool, own := column(name, criterion, system=system or None))) > 1
        }
    for judge in result.summary.judges:
        tables[f"the judge {judge}"] = {n.heading: column(n, POOLED, judge) for n in OF_A_JUDGE}
    lead = (
        "A figure marked * differs from its mean over the other slices, allowing for the "
        f"{len(slices)} slices, as verdicts do. Brackets are plain 95% intervals."
    )
    if result.settings.only_scale.is_yes_or_no:
        lead += " A mean is the proportion of yes."
    shown = [t for at, each in enumerate(tables.items(), 1) for t in _table(result, at, *each)]
    yield ReportSection("slices", f"By {result.settings.by}", [lead], shown)


def _table(result: Analysis, place: int, whose: str, columns: Columns) -> Iterator[ReportTable]:
    by, cells = result.settings.by, {}
    for title, own in columns.items():
        if any(each and each.value is not None for each in own):
            cells[title] = list(map(_marked, own))
        if any(each and each.verdict and each.value is not None for each in own):
            cells["Verdict"] = list(map(decided, own))
    if cells:
        rows = list(zip(map(Cell, result.slices), *cells.values(), strict=True))
        title = f"By {by}: {whose}"
        yield ReportTable(f"slices-{place}", title, [by, *cells], rows, most_rows=len(rows))


def _marked(found: Value | None) -> Cell:
    cell = number(found)
    return replace(cell, text=f"{cell.text}*") if found and found.differs else cell
