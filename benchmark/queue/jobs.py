"""The work queue, for those who fill it: kinds of call, jobs, limits, estimates and progress."""

import json
import math
import os
import secrets
import socket
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from benchmark.core.errors import UserError
from benchmark.core.json_text import storable
from benchmark.core.prompting import Prompt
from benchmark.core.wording import counted
from benchmark.llm.providers import ModelSpec
from benchmark.llm.requests import Parameters
from benchmark.models import Attempt, Call, Job, JobModel, Worker
from benchmark.queue import billing
from benchmark.queue.endpoints import endpoint_for

SITE = ""
CAPS = ("max_cost", "max_calls")
_PROCESS_TOKEN = secrets.token_hex(4)


def _nothing(_: Any) -> None:
    return None


@dataclass(frozen=True)
class Kind:
    """What to do with a kind of call.

    `read(call, text)` turns a reply into JSON, which becomes `call.result`. If it raises
    `UnreadableReply`, the model is asked again. The three hooks run in the transaction that closes
    the call, one at a time for a job, so they take effect exactly once, and may enqueue more.
    `on_finished(job)` follows the call that leaves a job with nothing open.
    """

    read: Callable[[Call, str], Any]
    on_done: Callable[[Call], None] = _nothing
    on_failed: Callable[[Call], None] = _nothing
    on_finished: Callable[[Job], None] = _nothing


KINDS: dict[str, Kind] = {}


def register_kind(name: str, kind: Kind) -> None:
    """Call this from a module that the app's `ready()` imports, so that every worker knows it."""
    KINDS[name] = kind


@dataclass(frozen=True)
class Limits:
    """What a job may spend. Both caps count from the job's start.

    None leaves a limit as it is, unless it is one of the caps named in `lifted`.
    """

    max_cost: float | None = None
    max_calls: int | None = None
    timeout: float | None = None
    checks_tokens: bool | None = None
    checks_served_model: bool | None = None
    lifted: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        limits = {
            "cost cap": self.max_cost,
            "cap on calls": self.max_calls,
            "timeout": self.timeout,
        }
        for name, value in limits.items():
            if value is not None and not (math.isfinite(value) and 0 < value < 2**31):
                raise UserError(f"The {name} must be a number above 0.")


@dataclass(frozen=True)
class Progress:
    """`state` is running, finished, paused, cancelled, interrupted (its command has died), or
    incomplete (all that is left are the `held` calls, which wait for a resume)."""

    state: str
    done: int
    failed: int
    open: int
    cost: float
    reason: str
    warning: str
    held: int = 0
    unanswered: int = 0
    paused_by: str = ""

    @property
    def total(self) -> int:
        return self.done + self.failed + self.open

    @property
    def unanswered_note(self) -> str:
        if not self.unanswered:
            return ""
        how = "counted at the most that they could cost" if self.cost else "counted as calls"
        return f"{counted(self.unanswered, 'request')} with no reply may be billed, {how}"

    @property
    def running(self) -> bool:
        return self.state == "running"


def process_name() -> str:
    return f"{socket.gethostname()[:100]}:{os.getpid()}:{_PROCESS_TOKEN}"


def owner_for(*, here: bool) -> str:
    """With no broker, a command works its own jobs: only it has its shell's keys."""
    return process_name() if here and settings.MEDLEY_EMBEDDED_WORKER else SITE


def create_job(
    *, title: str, here: bool = False, limits: Limits | None = None, user: Any = None
) -> Job:
    """`here` is for a command that goes on to `dispatch.work_jobs`; else the site works the job."""
    return Job.objects.create(
        title=title[:300], owner=owner_for(here=here), created_by=user, **_given(limits)
    )


def add_model(job: Job, spec: ModelSpec) -> JobModel:
    """Note a model of the job. Called again, it updates the key variable and a given price."""
    known: dict[str, Any] = {"key_env": spec.key_env}
    if spec.price:
        known |= {"input_price": spec.price.input, "output_price": spec.price.output}
    which = {"endpoint": endpoint_for(spec.base_url), "name": spec.name}
    earlier = JobModel.objects.filter(**which).order_by("-pk").values_list("doublings", flat=True)
    model, _ = JobModel.objects.update_or_create(
        job=job,
        defaults=known,
        create_defaults=known | {"doublings": earlier.first() or 0},
        **which,
    )
    return model


def enqueue(
    *,
    model: JobModel,
    kind: str,
    key: str,
    prompt: Prompt,
    group: str = "",
    subject: dict[str, Any] | None = None,
    parameters: Parameters | None = None,
    priority: int = 0,
) -> None:
    """Add a call to `model`'s job, unless the job has one with this `group` and `key` already."""
    call = Call(
        job_id=model.job_id,
        model=model,
        endpoint_id=model.endpoint_id,
        kind=kind,
        group=group,
        key=key,
        subject=subject or {},
        text=storable(prompt.text),
        images=list(prompt.images),
        schema=json.dumps(prompt.schema) if prompt.schema else "",
        parameters=asdict(parameters or Parameters()),
        priority=priority,
    )
    Call.objects.bulk_create([call], ignore_conflicts=True)


def withdraw(calls: QuerySet[Call]) -> None:
    """Give up the calls that are not done. What they have bought, or are buying, is kept."""
    calls.exclude(status=Call.Status.DONE).update(status=Call.Status.WITHDRAWN)


def pause(job: Job, reason: str = "Paused by a researcher.", *, by: str = "") -> None:
    """Start no more calls. Those in flight finish. The first reason stands."""
    Job.objects.filter(pk=job.pk, state=Job.State.ACTIVE).update(
        state=Job.State.PAUSED, reason=reason, paused_by=by
    )


def cancel(job: Job) -> None:
    """Start no more calls. Replies on their way are kept and counted, and it can resume."""
    Job.objects.filter(pk=job.pk).update(state=Job.State.CANCELLED, reason="")


def abandon(job: Job) -> None:
    """Cancel a job and give up its unfinished calls. Call it inside a transaction."""
    lock(job.pk)
    cancel(job)
    withdraw(job.calls.all())


@transaction.atomic
def resume(
    job: Job, *, here: bool = False, limits: Limits | None = None, only: Q | None = None
) -> None:
    """Go on with a job, from here or from the site, and try its failed calls afresh.

    Failed and held calls that do not match `only` stay as they are.
    """
    Job.objects.filter(pk=job.pk).update(
        state=Job.State.ACTIVE, reason="", owner=owner_for(here=here), **_given(limits)
    )
    job.refresh_from_db()
    try_afresh(job.calls.filter(only or Q(), status__in=[Call.Status.FAILED, Call.Status.HELD]))
    job.calls.filter(status=Call.Status.PENDING).update(setbacks=0, due_at=timezone.now())


def try_afresh(stopped: QuerySet[Call]) -> None:
    """Open these calls again. A reply that has come, or is on its way, is used."""
    for call in stopped.filter(due_at__lte=timezone.now()).exclude(token=""):
        billing.record_lost_request(call)
    on_their_way(stopped).update(status=Call.Status.RUNNING)
    stopped.update(
        status=Call.Status.PENDING,
        token="",
        due_at=timezone.now(),
        asks=0,
        cut_offs=0,
        lost_leases=0,
        reminder="",
        error="",
    )


def on_their_way(calls: QuerySet[Call]) -> QuerySet[Call]:
    """Those whose reply a worker waits for, though they may have been set aside meanwhile."""
    has_come = Exists(Attempt.objects.filter(token=OuterRef("token")))
    return calls.filter(~has_come, due_at__gt=timezone.now()).exclude(token="")


def latest_failure(job: Job) -> str:
    """Why the last of its failed calls failed, if any has."""
    return job.calls.filter(status=Call.Status.FAILED).values_list("error", flat=True).last() or ""


def waiting_to_try_again(job: Job) -> int:
    """How many calls wait because of a server's error, or because it asked them to."""
    return job.calls.filter(status=Call.Status.PENDING, due_at__gt=timezone.now()).count()


def hand_to_the_site(job: Job) -> None:
    """Unless the command that owns it is still running."""
    Job.objects.filter(pk=job.pk).exclude(owner__in=_attending()).update(owner=SITE)


def _attending() -> set[str]:
    return {SITE, process_name(), *Worker.alive().values_list("name", flat=True)}


def hold(calls: QuerySet[Call]) -> None:
    """Set open calls aside until their job is resumed. A reply on its way is read then."""
    calls.filter(status__in=Call.OPEN).update(status=Call.Status.HELD)


def may_control(job: Job, user: Any) -> bool:
    """Its starter and administrators may. A job that a command started is everyone's."""
    return bool(user.is_superuser or job.created_by_id in (None, user.pk))


def check_may_control(job: Job, user: Any) -> None:
    if not may_control(job, user):
        raise UserError(
            f"{job.created_by} started this: only they or an administrator can change it."
        )


def lock(job_id: int) -> Job:
    """The job, held until the transaction ends. Lock an endpoint before its job, never after."""
    return Job.objects.select_for_update(no_key=True).get(pk=job_id)


def progress(job: Job) -> Progress:
    return progress_of([job.pk])[job.pk]


def progress_of(job_ids: Iterable[int]) -> dict[int, Progress]:
    """The progress of many jobs, in three queries. One that was deleted counts as cancelled."""
    counts: dict[int, Counter[str]] = {job_id: Counter() for job_id in job_ids}
    calls = Call.objects.filter(job__in=list(counts))
    for job_id, status, count in calls.values_list("job", "status").annotate(Count("pk")):
        counts[job_id][status] = count
    owners = _attending()
    deleted = Progress(Job.State.CANCELLED, 0, 0, 0, 0, "", "")
    return dict.fromkeys(counts, deleted) | {
        job.pk: _progress(job, counts[job.pk], attended=job.owner in owners)
        for job in Job.objects.filter(pk__in=list(counts))
    }


def _progress(job: Job, counts: Counter[str], *, attended: bool) -> Progress:
    still_open = sum(counts[status] for status in Call.OPEN)
    held = counts[Call.Status.HELD]
    if not still_open:
        state = "incomplete" if held else "finished"
    elif job.state == Job.State.ACTIVE:
        state = "running" if attended else "interrupted"
    else:
        state = job.state
    reason, by = (job.reason, job.paused_by) if state == Job.State.PAUSED else ("", "")
    done, failed = counts[Call.Status.DONE], counts[Call.Status.FAILED]
    return Progress(
        state, done, failed, still_open, job.cost, reason, job.warning, held, job.unanswered, by
    )


def _given(limits: Limits | None) -> dict[str, Any]:
    values = asdict(limits or Limits())
    lifted = values.pop("lifted")
    return {name: value for name, value in values.items() if value is not None or name in lifted}
