"""Leasing a task, doing it, and storing how it ended."""

import gc
import json
import logging
from contextvars import Context
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import InterfaceError, OperationalError, connection
from django.db.models import Exists, F, OuterRef
from django.utils import timezone
from django.utils.module_loading import import_string

from benchmark.core import progress
from benchmark.core.errors import UserError
from benchmark.models import Task
from benchmark.models.tasks import TaskQuerySet
from benchmark.queue import file_parts, leases
from benchmark.queue.tasks import CancelledError, TaskKind, TryAgainError, pickled, unpickled

TRIES_IF_CUT_OFF, TRIES_IF_ASKED = 3, 6
OUT_OF_MEMORY = "It needs more memory than the site allows it (MEDLEY_ANALYSIS_GIGABYTES)."
logger = logging.getLogger(__name__)


def ready() -> TaskQuerySet:
    """Those that are due, and wait for no earlier one with the same subject."""
    earlier = (
        Task.objects.unfinished()
        .exclude(subject="")
        .filter(subject=OuterRef("subject"), pk__lt=OuterRef("pk"))
    )
    return Task.objects.filter(~Exists(earlier), due_at__lte=timezone.now()).order_by("pk")


def claim(pk: int) -> Task | None:
    token = leases.take(Task.objects.filter(pk=pk), attempts=F("attempts") + 1)
    return Task.objects.defer("arguments", "result").filter(pk=pk, token=token).first()


def held(task: Task) -> TaskQuerySet:
    return Task.objects.filter(pk=task.pk, token=task.token)


def work_here(tasks: TaskQuerySet) -> None:
    """Do those of these tasks that are due, in this thread."""
    for pk in list(tasks.values_list("pk", flat=True)):
        if task := claim(pk):
            Context().run(work, task)


def work(task: Task) -> None:
    """Do a task whose lease the caller keeps."""
    try:
        with progress.told_to(partial(_note, task)):
            result = _call(task)
        if task.is_heavy:
            _finish(task, result=pickled(result))
        else:
            held(task).only("pk").delete()
    except TryAgainError as error:
        if task.attempts < TRIES_IF_ASKED:
            held(task).update(
                token="", due_at=timezone.now() + timedelta(minutes=3 ** (task.attempts - 1))
            )
        else:
            _finish(task, error=str(error))
    except UserError as error:
        _finish(task, error=str(error), result=pickled(error) if task.is_heavy else b"")
    except MemoryError:
        gc.collect()
        fail(task, OUT_OF_MEMORY)
    except (OperationalError, InterfaceError):
        logger.warning("%s waits for the database", task)  # until its lease runs out
    except Exception:
        logger.exception("%s failed", task)
        fail(task, "It failed, and the site's log has the cause.")


def fail(task: Task, cause: str) -> None:
    _finish(task, error=f"{cause} {_what_was_stored(task)}")


def _call(task: Task) -> Any:
    kind = import_string(task.kind)
    assert isinstance(kind, TaskKind)
    if task.is_cancelled:
        raise CancelledError
    if (task.is_heavy and task.attempts > TRIES_IF_CUT_OFF) or (
        task.is_storing and not kind.resumes
    ):
        raise UserError(f"It was cut off, perhaps for lack of memory. {_what_was_stored(task)}")
    stored = bytes(held(task).values_list("arguments", flat=True).get())
    stored = stored or file_parts.read(task.code)
    args, kwargs = unpickled(stored) if task.is_heavy else json.loads(stored)
    return kind.function(*args, **kwargs)


def _note(task: Task, how_far: progress.HowFar) -> None:
    """Store the progress, and stop if the task was cancelled or has passed to another worker."""
    begins_storing = how_far == progress.STORING
    if task.is_storing if begins_storing else connection.in_atomic_block:
        return
    task.is_storing |= begins_storing
    going_on = held(task).filter(is_cancelled=False)
    try:
        if not going_on.update(is_storing=task.is_storing, **how_far._asdict()):
            raise CancelledError
    except OperationalError:
        # SQLite refuses a write while the task reads rows that are older than another's commit.
        if begins_storing:
            raise


def _what_was_stored(task: Task) -> str:
    return (
        "Look what was stored."
        if held(task).filter(is_storing=True).exists()
        else "Nothing was stored."
    )


def _finish(task: Task, **outcome: object) -> None:
    if held(task).update(due_at=None, token="", arguments=b"", **outcome):
        file_parts.delete(task.code)


def forget_old() -> None:
    old = Task.objects.filter(due_at=None, created_at__lt=timezone.now() - timedelta(days=1))
    if old.exists():
        old.only("pk").delete()
