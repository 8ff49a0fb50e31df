"""Long analyses, done in the background. A worker claims one under a lease that it renews."""

import logging
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone

from benchmark.core.errors import UserError
from ratings import exports
from ratings.models import StoredReport, Study
from ratings.models.study import random_code
from ratings.reports.studies import analyse_study

LEASE = timedelta(seconds=15)
MAX_ATTEMPTS = 3
logger = logging.getLogger(__name__)


def request_report(*, study: Study) -> None:
    """Have the study analysed, unless that is under way. The last report stays until then."""
    StoredReport.objects.only("pk").get_or_create(study=study)
    idle = StoredReport.objects.filter(study=study, due_at=None)
    idle.update(due_at=timezone.now(), attempts=0, error="")


def forget_report(*, study: Study) -> None:
    """Drop the stored report, which holds a copy of the ratings. For when some are erased."""
    StoredReport.objects.filter(study=study).only("pk").delete()


def work_next() -> None:
    """Analyse the report that has waited longest, if any has."""
    now, token = timezone.now(), random_code()
    due = StoredReport.objects.filter(due_at__lte=now)
    pk = due.order_by("due_at").values_list("pk", flat=True).first()
    if pk is None:
        return
    due.filter(pk=pk).update(due_at=now + LEASE, token=token, attempts=F("attempts") + 1)
    held = StoredReport.objects.filter(pk=pk, token=token)
    if report := held.defer("bundle").first():
        with _renewing(held):
            outcome = _outcome(report)
        held.update(due_at=None, token="", upload=b"", **outcome)


def _outcome(report: StoredReport) -> dict[str, Any]:
    if report.attempts > MAX_ATTEMPTS:
        return {"error": "The analysis was cut off three times. The server may lack the memory."}
    from ratings.stats.files import check_file

    try:
        if report.study:
            version, analysed = exports.data_version(report.study), analyse_study(report.study)
        else:
            source = zlib.decompress(report.upload)
            version, analysed = "", check_file(source, name=report.name, **report.options).analyse()
        return {"bundle": analysed.bundle(), "version": version, "analysed_at": timezone.now()}
    except UserError as error:
        return {"error": str(error)}
    except (OperationalError, InterfaceError):
        raise  # the lease runs out, and it is tried again
    except Exception:
        logger.exception("An analysis failed")
        return {"error": "The analysis failed. The server's log has the cause."}


@contextmanager
def _renewing(held: QuerySet[StoredReport]) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 3):
            with suppress(DatabaseError, InterfaceError):
                held.update(due_at=timezone.now() + LEASE)
            connection.close()

    thread = threading.Thread(target=renew, name="report-lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
