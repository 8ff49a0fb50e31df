"""Handing each due task to a thread or a child process, and watching over it."""

import atexit
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection, transaction
from django.utils import timezone
from pebble import ProcessPool

from benchmark.core.memory import return_freed_memory
from benchmark.models import Task, Worker
from benchmark.queue import leases, task_process, task_steps
from benchmark.queue.repeating import Repeating

HEAVY_AT_ONCE, LIGHT_AT_ONCE = 3, 2
SECONDS_TO_STOP = 2
"""A cancelled task may stop by itself for so long, and clear up. Then it is killed."""
CHORES: list[tuple[float, Callable[[], object]]] = []
"""Quick functions that start tasks or delete old rows, each with the seconds between its calls.

Every worker calls them, so they must be safe to call at once.
"""
_TICK_SECONDS = 0.2
_SPARE_CHILD_SECONDS = 60

_runners: list["TaskRunner"] = []
_starting = threading.Lock()


class TaskRunner:
    """A stand-in, for a web process that finds no worker, does only heavy tasks and no chores."""

    def __init__(self, *, is_a_stand_in: bool) -> None:
        self.woken, self._stopped = threading.Event(), threading.Event()
        self._limits = {True: HEAVY_AT_ONCE, False: 0 if is_a_stand_in else LIGHT_AT_ONCE}
        self._chores = {} if is_a_stand_in else dict.fromkeys(CHORES, 0.0)
        self._watchers: dict[threading.Thread, bool] = {}
        self._idle: list[tuple[float, ProcessPool]] = []
        self._threads = ThreadPoolExecutor(LIGHT_AT_ONCE, "task")

    def tick(self) -> None:
        self.woken.wait(_TICK_SECONDS)
        self.woken.clear()
        self._watchers = {each: heavy for each, heavy in self._watchers.items() if each.is_alive()}
        if Task.objects.unfinished().exists():  # quicker than asking which are ready
            self._start_those_due()
        self._keep_one_child_warm()

    def _start_those_due(self) -> None:
        for is_heavy, limit in self._limits.items():
            room = limit - sum(heavy == is_heavy for heavy in self._watchers.values())
            due = task_steps.ready().filter(is_heavy=is_heavy).values_list("pk", flat=True)
            for task in filter(None, map(task_steps.claim, due[:room])):
                watcher = threading.Thread(target=self._see_through, args=[task], daemon=True)
                self._watchers[watcher] = is_heavy
                watcher.start()

    def do_chores(self) -> None:
        for (seconds, chore), due in self._chores.items():
            if time.monotonic() >= due:
                self._chores[seconds, chore] = time.monotonic() + seconds
                chore()

    def stop(self) -> None:
        """What is cut off falls due again at once."""
        self._stopped.set()
        for watcher in list(self._watchers):
            watcher.join(SECONDS_TO_STOP)
        for _, child in self._idle:
            _end(child)

    def _keep_one_child_warm(self) -> None:
        if len(self._idle) > 1 and time.monotonic() - self._idle[0][0] > _SPARE_CHILD_SECONDS:
            _end(self._idle.pop(0)[1])
        elif not (self._idle or any(self._watchers.values()) or self._stopped.is_set()):
            (child := _new_child()).schedule(task_process.warm_up)
            self._idle.append((time.monotonic(), child))

    def _see_through(self, task: Task) -> None:
        try:
            if task.is_heavy:
                self._in_a_child(task)
            else:
                self._watch(task, self._threads.submit(_work_on_a_thread, task))
        finally:
            connection.close()
            self.woken.set()

    def _in_a_child(self, task: Task) -> None:
        try:
            _, child = self._idle.pop()
        except IndexError:
            child = _new_child()
        work = child.schedule(task_process.work, [task.pk, task.token])
        return_freed_memory()
        cause = self._watch(task, work)
        if work.done() and not work.exception() and work.result():
            self._idle.append((time.monotonic(), child))
            return
        _end(child)
        with suppress(DatabaseError, InterfaceError):  # its lease runs out instead
            if cause:
                task_steps.fail(task, cause)
            task_steps.held(task).update(token="", due_at=timezone.now())

    def _watch(self, task: Task, work: "Future[Any]") -> str:
        """Renew the lease until the work ends or must be ended. Return why, if it has failed."""
        minutes, held = settings.MEDLEY_ANALYSIS_MINUTES, task_steps.held(task)
        started = renewed = not_cancelled = time.monotonic()
        while not (wait([work], _TICK_SECONDS).done or self._stopped.is_set()):
            now = time.monotonic()
            if task.is_heavy and now - started > 60 * minutes:
                return f"It took over {minutes:g} minutes, which is all that the site allows it."
            try:
                if not held.filter(is_cancelled=True).exists():
                    not_cancelled = now
                elif now - not_cancelled > SECONDS_TO_STOP:
                    return "It was cancelled."
                if now - renewed > leases.renewal_seconds():
                    if not leases.extend(held):
                        break
                    renewed = now
            except (DatabaseError, InterfaceError):
                connection.close()
        return ""


@contextmanager
def task_runner() -> Iterator[None]:
    _runners.append(runner := TaskRunner(is_a_stand_in=False))
    try:
        with Repeating(runner.tick, 0), Repeating(runner.do_chores, _TICK_SECONDS):
            yield
    finally:
        _runners.remove(runner)
        runner.stop()


def see_that_it_runs(task: Task, **_: Any) -> None:
    """Receives `task_added`."""
    if settings.MEDLEY_TASKS_IN_PLACE:
        task_steps.work_here(Task.objects.filter(pk=task.pk, is_heavy=True))
        return
    with _starting:
        if task.owner_id and not _runners and not Worker.any_serves_the_site():
            _runners.append(runner := TaskRunner(is_a_stand_in=True))
            Repeating(runner.tick, 0).start()
            atexit.register(runner.stop)
    for each in _runners:
        transaction.on_commit(each.woken.set)


def _work_on_a_thread(task: Task) -> None:
    try:
        task_steps.work(task)
    finally:
        connection.close()


def _new_child() -> ProcessPool:
    os.environ["PYTHONSAFEPATH"] = "1"  # or a user's own random.py could be imported
    spawn: Any = multiprocessing.get_context("spawn")
    return ProcessPool(max_workers=1, initializer=task_process.prepare, context=spawn)


def _end(child: ProcessPool) -> None:
    child.stop()  # type: ignore[no-untyped-call]
    child.join()
