"""The reports that the site keeps: making them in a task, and what a page can show now."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.utils import timezone

from benchmark.core.errors import UserError
from benchmark.core.hashing import fingerprint
from benchmark.core.memory import return_freed_memory
from benchmark.core.progress import begin_step, in_step
from benchmark.core.tables.files import NamedSource
from benchmark.models import Task
from benchmark.queue.tasks import CancelledError, cancel, task
from ratings.models import JudgeScore, Rating, StoredReport, Study
from ratings.reports import exports
from ratings.reports.study_analysis import checked_study
from ratings.reports.uploads import queued_files
from ratings.stats.bundle import stored_result
from ratings.stats.report.compose import compose
from ratings.stats.report.formats import figure_files
from ratings.stats.result import Analysis

if TYPE_CHECKING:
    from ratings.stats.files import Checked

EDITION = "5"
"""Raise it when the analysis changes, so that what is stored is computed again."""
# Up to this size a study is analysed when its report is opened, in about a second.
AT_ONCE_SCORES = 20_000
AT_ONCE_RATERS = 20
Run = Callable[..., Any]


@dataclass(frozen=True)
class ShownReport:
    """`result` is None until an analysis has run. It is `stale` if ratings came since."""

    stored: StoredReport
    result: Analysis | None = None
    stale: bool = False
    working: Task | None = None
    error: str = ""


def without_contents() -> QuerySet[StoredReport]:
    return StoredReport.objects.defer("upload", "bundle", "figures")


def _to_the_end(kind: Run, **arguments: Any) -> Any:
    return kind(**arguments)


def shown_for_study(study: Study, run: Run = _to_the_end) -> ShownReport:
    """A small study is analysed now, if need be. `run` runs that task."""
    report, _ = without_contents().get_or_create(study=study)
    if report.version == _version_of(report):
        return _shown(report)
    if not _is_small(study):
        return replace(_shown(report), stale=True)
    run(analyse_stored, report=report)
    return _shown(report)


def shown_for_upload(report: StoredReport) -> ShownReport:
    if report.version != EDITION and not report.error and not analyse_stored.about(report).exists():
        analyse_stored.start(report=report)
    return _shown(report)


def request_report(*, study: Study) -> None:
    """Have the study analysed, unless that is under way. The last report stays until then."""
    analyse_stored.start_once(report=without_contents().get_or_create(study=study)[0])


def slice_report(*, study: Study, by: str) -> None:
    """From now on the study's report also has each slice. `by` is one of `SLICES`, or empty."""
    without_contents().update_or_create(study=study, defaults={"options": {"by": by}})


def cancel_report(report: StoredReport) -> None:
    cancel(analyse_stored.about(report))


def forget_report(*, study: Study) -> None:
    """Drop the stored report, which holds a copy of the ratings. For when some are erased."""
    StoredReport.objects.filter(study=study).only("pk").delete()


@task("Analysing the ratings", subject="report", resumes=True)
def analyse_stored(*, report: StoredReport) -> None:
    if report.version == (version := _version_of(report)):
        return
    try:
        begin_step("Reading the ratings")
        checked = _read(report)
        return_freed_memory()
        begin_step("Computing the figures")
        analysed = checked.analyse()
        outcome = {
            "bundle": analysed.bundle(),
            "figures": b"",
            "analysed_at": timezone.now(),
            "error": "",
        }
    except CancelledError:
        raise
    except UserError as error:
        outcome = {"error": str(error)}
    StoredReport.objects.filter(pk=report.pk).update(version=version, upload=b"", **outcome)


def figures_of(shown: ShownReport, run: Run = _to_the_end) -> Callable[[str], bytes]:
    """A function that gives each figure by its file's name. They are drawn once."""
    own = StoredReport.objects.filter(pk=shown.stored.pk).values_list("figures", flat=True)
    packed = own.filter(analysed_at=shown.stored.analysed_at).first()
    packed = packed or run(draw_figures, report=shown.stored, result=shown.result)
    return zipfile.ZipFile(io.BytesIO(packed)).read


@task("Drawing the figures", subject="report", resumes=True)
def draw_figures(*, report: StoredReport, result: Analysis) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, draw in in_step("Drawing", list(figure_files(compose(result)).items())):
            archive.writestr(name, draw())
    if report.analysed_at and _result(report.code, report.analysed_at) == result:
        StoredReport.objects.filter(pk=report.pk).update(figures=file.getvalue())
    return file.getvalue()


def _shown(report: StoredReport) -> ShownReport:
    last = analyse_stored.about(report).last()
    report = without_contents().filter(pk=report.pk).first() or StoredReport()
    result = _result(report.code, report.analysed_at) if report.analysed_at else None
    working, error = (
        last if last and last.due_at else None,
        report.error or (last.error if last else ""),
    )
    return ShownReport(report, result, working=working, error="" if working else error)


@lru_cache(maxsize=4)
def _result(code: str, _analysed_at: datetime) -> Analysis:
    return stored_result(
        bytes(StoredReport.objects.values_list("bundle", flat=True).get(code=code))
    )


def _version_of(report: StoredReport) -> str:
    if not (study := report.study):
        return EDITION
    by = report.options.get("by", "")
    return fingerprint([EDITION, exports.data_version(study), study.title, by])


def _read(report: StoredReport) -> "Checked":
    from ratings.stats.files import check_files

    if report.study:
        return checked_study(report.study, report.options.get("by", ""))
    if not report.upload:
        return check_files([NamedSource(bytes(report.bundle), "bundle.zip")])
    files, options = queued_files(report)
    return check_files(files, **options)


def _is_small(study: Study) -> bool:
    ratings = Rating.objects.filter(assignment__study=study)
    judged = JudgeScore.objects.filter(response__pair__study=study).count()
    rated = ratings.count() + max(study.design.pairs, judged // 2)
    questions = len(study.asked(study.drawn_pairs.first()))
    return (
        2 * rated * questions <= AT_ONCE_SCORES
        and ratings.values("assignment__rater").distinct().count() <= AT_ONCE_RATERS
    )
