"""Waking workers for the calls that are due, and running a worker inside this process."""

import signal
import sys
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.utils import timezone

from benchmark.core.wording import counted
from benchmark.models import Call, Endpoint, Job, Worker
from benchmark.models.queue import MAX_CONCURRENCY
from benchmark.queue import claiming, execution, jobs, leases, transactions
from benchmark.queue.repeating import Repeating
from benchmark.queue.task_runner import task_runner

Send = Callable[[int, str], None]
Watcher = Callable[[dict[int, jobs.Progress]], None]

WAKE = "benchmark.wake"  # see `benchmark.tasks`
# Set while this process's worker for an owner shuts down.
STOPS: defaultdict[str, threading.Event] = defaultdict(threading.Event)
_TICK_SECONDS = 0.2
_IDLE_SECONDS = 0.5
_WAKE_AGAIN = timedelta(seconds=2)
_MESSAGE_SECONDS = 10
_AFTER_AN_OUTAGE_SECONDS = 2


@contextmanager
def dispatcher(*, app: Any, owner: str = jobs.SITE, queue: str | None = None) -> Iterator[None]:
    """Wake workers for `owner`'s calls, and for the site run the tasks. Any number may run.

    On exit it waits for the replies that are being paid for.
    """

    def wake(*args: object) -> None:
        app.send_task(WAKE, args, queue=queue, expires=_MESSAGE_SECONDS, retry=False)

    was_cut_off = False

    def dispatch() -> None:
        nonlocal was_cut_off
        if was_cut_off:  # an outage lapses every lease: let their holders store their replies first
            connection.ensure_connection()
            stop.wait(_AFTER_AN_OUTAGE_SECONDS)
        was_cut_off = True
        if not (stop.is_set() or dispatch_once(wake, owner)):
            stop.wait(_IDLE_SECONDS - _TICK_SECONDS)
        was_cut_off = False

    stop, serves_site = threading.Event(), owner == jobs.SITE
    STOPS[owner] = stop
    with shown_as_a_worker(serves_site=serves_site), Repeating(dispatch, _TICK_SECONDS):
        try:
            with task_runner() if serves_site else nullcontext():
                try:
                    yield
                finally:
                    stop.set()
        finally:
            _wait_for_replies()


@contextmanager
def embedded_worker(*, owner: str = jobs.SITE) -> Iterator[None]:
    """A dispatcher and a Celery thread pool in this process."""
    from celery import Celery
    from celery.worker import WorkController

    queue = f"medley-{uuid.uuid4().hex}"
    app = Celery("medley-embedded", broker="memory://localhost/", set_as_current=False, fixups=[])
    app.conf.update(
        broker_transport_options={"polling_interval": 0.05},
        imports=["benchmark.tasks"],
        task_default_queue=queue,
        worker_enable_remote_control=False,
    )
    worker = WorkController(
        app=app,
        hostname=queue,
        pool_cls="threads",
        concurrency=MAX_CONCURRENCY,  # threads start only when needed; endpoints set the limit
        prefetch_multiplier=4,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    thread = threading.Thread(target=worker.start, name="worker", daemon=True)
    thread.start()
    try:
        with dispatcher(owner=owner, app=app, queue=queue):
            yield
    finally:
        worker.stop()


def dispatch_once(send: Send, owner: str = jobs.SITE) -> bool:
    """Send a wake-up for each call that could start now. False if no call is even due."""
    now = timezone.now()
    due = claiming.due_calls(now).filter(job__owner=owner)
    endpoints = list(Endpoint.objects.filter(pk__in=due.values("endpoint")))
    for endpoint in endpoints:
        if (room := _room(endpoint, now)) <= 0:
            continue
        first = due.filter(endpoint=endpoint).order_by("priority", "pk")[:room]
        asleep = [
            call_id
            for call_id, woken_at in first.values_list("pk", "woken_at")
            if woken_at is None or woken_at < now - _WAKE_AGAIN
        ]
        if asleep:
            with transactions.writing():
                # Rows that a worker has locked are skipped: waiting for them could deadlock.
                free = Call.objects.select_for_update(skip_locked=True, no_key=True)
                ids = list(free.filter(pk__in=asleep, due_at__lte=now).values_list("pk", flat=True))
                Call.objects.filter(pk__in=ids).update(woken_at=now)
            for _ in ids:
                send(endpoint.pk, owner)
    return bool(endpoints) or claiming.leased_calls(now).exists()


def work_jobs(job_list: Sequence[Job], watch: Watcher | None = None) -> dict[int, jobs.Progress]:
    """Wait until jobs made with `here=True` have finished or paused, as a command does.

    With no broker they are worked here. Ctrl-C or SIGTERM pauses them.
    """
    owner, ids = jobs.owner_for(here=True), [job.pk for job in job_list]
    works_here = settings.MEDLEY_EMBEDDED_WORKER and any(
        p.open for p in jobs.progress_of(ids).values()
    )
    with _on_stop_signal(_interrupt), embedded_worker(owner=owner) if works_here else nullcontext():
        try:
            while _go_on(ids, owner, watch):
                time.sleep(2 * _TICK_SECONDS)
        except KeyboardInterrupt:
            for job in job_list:
                jobs.pause(job, "Stopped with Ctrl-C.")
            raise
    return jobs.progress_of(ids)


def work_inline(job: Job) -> jobs.Progress:
    """Work a job to its end or its pause in this thread, a call at a time, with no Celery."""
    never = threading.Event()
    while (progress := jobs.progress(job)).state in ("running", "interrupted"):
        endpoints = set(job.calls.filter(status__in=Call.OPEN).values_list("endpoint", flat=True))
        if not sum(execution.work_endpoint(each, never, job=job) for each in sorted(endpoints)):
            time.sleep(_TICK_SECONDS / 10)
    return progress


@contextmanager
def shown_as_a_worker(*, serves_site: bool = False) -> Iterator[None]:
    """Keep up this process's heartbeat, without which others call its jobs interrupted."""

    def beat() -> None:
        now = timezone.now()
        with transactions.writing():
            seen = {"seen_at": now, "serves_site": serves_site}
            Worker.objects.update_or_create(name=jobs.process_name(), defaults=seen)
            Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()

    with suppress(DatabaseError, InterfaceError):
        beat()
    try:
        with Repeating(beat, leases.renewal_seconds()):
            yield
    finally:
        with suppress(DatabaseError, InterfaceError):
            Worker.objects.filter(name=jobs.process_name()).delete()


def _wait_for_replies() -> None:
    """Wait for this process's calls in flight. Ctrl-C or SIGTERM gives them up."""
    if not (count := claiming.calls_in_hand()):
        return
    with suppress(BrokenPipeError):  # in `medley run 2>&1 | tee`, Ctrl-C has ended the reader
        sys.stderr.write(
            f"No new call starts. Waiting for {counted(count, 'call')} being paid for. "
            "Ctrl-C again leaves at once, and they are then bought again.\n"
        )
    with _on_stop_signal(execution.GIVE_UP.set):
        while claiming.calls_in_hand():
            time.sleep(_TICK_SECONDS / 4)
    execution.GIVE_UP.clear()


def _interrupt() -> None:
    raise KeyboardInterrupt


@contextmanager
def _on_stop_signal(act: Callable[[], None]) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    stops = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {number: signal.signal(number, lambda *_: act()) for number in stops}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _go_on(job_ids: list[int], owner: str, watch: Watcher | None) -> bool:
    try:
        states = jobs.progress_of(job_ids)
        # The same command, started twice, took these over and has died.
        if orphans := [job_id for job_id, each in states.items() if each.state == "interrupted"]:
            Job.objects.filter(pk__in=orphans).update(owner=owner)
        if watch:
            watch(states)
        if orphans or any(each.running for each in states.values()) or claiming.calls_in_hand():
            return True
        return claiming.leased_calls(timezone.now()).filter(job__in=job_ids).exists()
    except (OperationalError, InterfaceError):
        connection.close()
        return True


def _room(endpoint: Endpoint, now: datetime) -> int:
    window = now + claiming.HEAD_START - max(endpoint.open_at, now)
    if window < timedelta(0):
        return 0
    room = endpoint.concurrency - claiming.leased_calls(now).filter(endpoint=endpoint).count()
    if endpoint.calls_per_minute:
        return min(room, 1 + int(window / timedelta(minutes=1) * endpoint.calls_per_minute))
    return room
