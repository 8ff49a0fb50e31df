"""Marking a function as a task, starting it, and waiting for its result.

A heavy task runs in a child process whenever a web request calls it. Anywhere else, as in a command
or in another task, it is an ordinary function.
"""

import functools
import io
import json
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Generic, ParamSpec, TypeVar

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist
from django.db import connection
from django.db.models import Model
from django.dispatch import Signal
from django.http import HttpRequest

from benchmark.core.errors import UserError
from benchmark.models import Task
from benchmark.models.tasks import TaskQuerySet, task_code
from benchmark.queue import file_parts

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MOST_WAITING = 8
"""Requests that may each hold a thread of the web server until their task ends."""
_FIRST_POLL_SECONDS, _LAST_POLL_SECONDS = 0.02, 0.25

current_request: ContextVar[HttpRequest | None] = ContextVar("current_request", default=None)
task_added = Signal()
_waiting = threading.Semaphore(MOST_WAITING)


class TooBusyError(UserError):
    pass


class CancelledError(UserError):
    def __init__(self) -> None:
        super().__init__("It was cancelled. Nothing was stored.")


class TryAgainError(Exception):
    """A light task raises it to be run again after 1 minute, then 3, then 9 and so on."""


class TaskKind(Generic[Arguments, Result]):
    """A function that `task` has marked."""

    def __init__(
        self,
        function: Callable[Arguments, Result],
        title: str,
        subject: str,
        *,
        is_heavy: bool,
        resumes: bool,
    ) -> None:
        functools.update_wrapper(self, function)
        self.function, self.title, self.subject = function, title, subject
        self.is_heavy, self.resumes = is_heavy, resumes
        self.name = f"{function.__module__}.{function.__name__}"

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        # A worker could not see a task that was added in a transaction.
        is_unseen = connection.in_atomic_block and not settings.MEDLEY_TASKS_IN_PLACE
        if is_unseen or not (self.is_heavy and current_request.get()):
            return self.function(*args, **kwargs)
        if not _waiting.acquire(blocking=False):
            raise TooBusyError(
                "The site has too much in hand. Nothing was stored: try again shortly."
            )
        try:
            has_ended(started := self.start(*args, **kwargs), within=float("inf"))
        finally:
            _waiting.release()
        result: Result = collect(started)
        if isinstance(subject := kwargs.get(self.subject), Model):
            with suppress(ObjectDoesNotExist):  # as if the function had changed this very object
                subject.refresh_from_db()
        return result

    def start(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Task:
        """Add the task, and do not wait for it."""
        request, code, given = current_request.get(), task_code(), [args, kwargs]
        arguments = pickled(given) if self.is_heavy else json.dumps(given).encode()
        if len(arguments) > file_parts.PART_BYTES:  # SQLite writes a whole row again at each change
            file_parts.write(code, arguments)
            arguments = b""
        added = Task.objects.create(
            code=code,
            kind=self.name,
            title=self.title,
            is_heavy=self.is_heavy,
            arguments=arguments,
            owner=request.user if request and isinstance(request.user, User) else None,
            subject=self.subject_of(kwargs[self.subject]) if self.subject else "",
        )
        task_added.send(sender=Task, task=added)
        return added

    def start_once(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Task:
        """The same, unless one for this subject has yet to end."""
        return self.about(kwargs[self.subject]).unfinished().first() or self.start(*args, **kwargs)

    def about(self, subject: object) -> TaskQuerySet:
        found = Task.objects.filter(kind=self.name, subject=self.subject_of(subject))
        return found.defer("arguments", "result").order_by("pk")

    def subject_of(self, subject: object) -> str:
        return f"{self.subject} {getattr(subject, 'pk', subject)}"


def task(
    title: str, *, subject: str = "", is_heavy: bool = True, resumes: bool = False
) -> Callable[[Callable[Arguments, Result]], TaskKind[Arguments, Result]]:
    """Mark a function as a task. A light one runs on a worker's thread, and takes only JSON.

    Tasks take turns if they have the same value for the keyword that `subject` names. One that is
    cut off is run again if it had not begun storing, or if it `resumes`: it is safe to run twice.
    """
    return functools.partial(
        TaskKind, title=title, subject=subject, is_heavy=is_heavy, resumes=resumes
    )


def has_ended(started: Task, *, within: float) -> bool:
    unfinished = Task.objects.filter(pk=started.pk).unfinished()
    deadline, pause = time.monotonic() + within, _FIRST_POLL_SECONDS
    while unfinished.exists():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause := min(1.1 * pause, _LAST_POLL_SECONDS))
    return True


def collect(ended: Task) -> Any:
    """Return a heavy task's result or raise its error, and forget the task."""
    row = Task.objects.filter(pk=ended.pk, is_heavy=True)
    result, error = row.values_list("result", "error").first() or (b"", "Its result is gone.")
    row.only("pk").delete()
    if error:
        raise unpickled(result) if result else UserError(error)
    return unpickled(result)


def cancel(tasks: TaskQuerySet) -> None:
    """Those that are storing go on."""
    stoppable = tasks.unfinished().filter(is_storing=False)
    stoppable.update(is_cancelled=True)
    stoppable.filter(token="").update(due_at=None, arguments=b"", error=str(CancelledError()))
    for code in tasks.filter(due_at=None).values_list("code", flat=True):
        file_parts.delete(code)


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> tuple[str, Any] | None:
        """A stored row travels as its id, and is read afresh."""
        is_stored = isinstance(value, Model) and value.pk is not None
        return (value._meta.label, value.pk) if is_stored else None


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, row: tuple[str, Any]) -> Model:
        try:
            found: Model = apps.get_model(row[0])._base_manager.get(pk=row[1])
        except ObjectDoesNotExist:
            raise UserError("What it was about has been deleted meanwhile.") from None
        return found


def pickled(value: object) -> bytes:
    _Pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def unpickled(stored: bytes | memoryview) -> Any:
    """Only our own processes write these. A restored backup brings no heavy task."""
    return _Unpickler(io.BytesIO(stored)).load()
