"""Working one leased call: ask the model, store the raw reply, and only then read it."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, TypeVar

from django.db import IntegrityError, InterfaceError, OperationalError, connection
from django.db.models import F
from django.utils import timezone

from benchmark.llm.client import complete
from benchmark.llm.outcomes import CallError, Completion
from benchmark.llm.providers import SCRIPTED_URL
from benchmark.llm.requests import Parameters, request_options
from benchmark.llm.tokens import estimate_tokens
from benchmark.models import Attempt, Call, Job, StoredImage
from benchmark.queue import claiming, jobs, leases, settlement, transactions

MAX_LOST_LEASES = 8
_POLL_SECONDS = 0.25
_SHIFT_SECONDS = 30.0
_T = TypeVar("_T")
logger = logging.getLogger(__name__)


def work_endpoint(endpoint_id: int, stop: threading.Event, **scope: object) -> int:
    """Work an endpoint's calls while there are any, and return how many.

    Going straight on to the next call keeps the endpoint busy. The shift ends after a while, so
    that other endpoints get this thread.
    """
    worked, ends = 0, time.monotonic() + _SHIFT_SECONDS

    def next_lease(
        call: Call | None = None, attempt: Attempt | None = None
    ) -> claiming.Lease | None:
        with transactions.one_commit():
            if call and attempt:
                settlement.read_attempt(call, attempt)
            on_shift = not stop.is_set() and time.monotonic() < ends
            return claiming.claim(endpoint_id, **scope) if on_shift else None

    lease = next_lease()
    while lease:
        with claiming.in_hand(lease.call):
            lease = _patiently(partial(next_lease, lease.call, _reply_to(lease, stop)), stop)
        worked += 1
    return worked


def _reply_to(lease: claiming.Lease, stop: threading.Event) -> Attempt | None:
    """The stored reply. With none, the call has been put back or failed."""
    call = lease.call
    # A worker that died between storing a reply and reading it has left it for us.
    if call.times_leased > 1 and (left := call.attempts.filter(unread=True).first()):
        return left
    if call.lost_leases >= MAX_LOST_LEASES:
        settlement.fail(call, f"Its worker stopped {MAX_LOST_LEASES} times while it ran.")
        return None
    return _buy(lease, stop)


def _buy(lease: claiming.Lease, stop: threading.Event) -> Attempt | None:
    call = lease.call
    options = request_options(
        call.model.spec,
        call.prompt,
        Parameters(**call.parameters),
        refused=call.model.refused,
        cut_offs=call.doublings,
    )
    stopped = stop.wait(max(0.0, (lease.starts_at - timezone.now()).total_seconds()))
    wanted = not stopped and _patiently(lambda: claiming.may_start(call), stop)
    started = time.monotonic()
    outcome = _ask(call, options, stop) if wanted else None
    if outcome is None:
        _patiently(lambda: claiming.release(call), stop)
        return None
    seconds = time.monotonic() - started
    attempt = _patiently(lambda: _store(call, options, outcome, seconds), stop)
    if isinstance(outcome, CallError):
        _patiently(lambda: settlement.handle_error(call, outcome), stop)
        return None
    return attempt


def _ask(
    call: Call, options: dict[str, Any], stop: threading.Event
) -> Completion | CallError | None:
    """Ask in a thread that can be abandoned, and keep the lease meanwhile. None if abandoned."""
    spec, answer = call.model.spec, Future[Completion | CallError]()

    images = {each.key: each.data_url for each in StoredImage.objects.filter(key__in=call.images)}

    def ask() -> None:
        try:
            answer.set_result(
                complete(spec, call.prompt, options, timeout=call.job.timeout, images=images)
            )
        except CallError as error:
            answer.set_result(error)
        except Exception as error:
            answer.set_result(settlement.unexpected(call, error))

    if spec.base_url == SCRIPTED_URL:
        ask()
        return answer.result()
    threading.Thread(target=ask, name=f"call-{call.pk}", daemon=True).start()
    _free_connection()
    renew_at = time.monotonic() + leases.renewal_seconds()
    while not wait([answer], _POLL_SECONDS).done:
        if stop.is_set():
            return answer.result() if wait([answer], _grace(call)).done else None
        if time.monotonic() > renew_at:
            if not _still_wanted(call):
                return None
            renew_at = time.monotonic() + leases.renewal_seconds()
    return answer.result()


def _grace(call: Call) -> float:
    """How long a stopping worker waits for a reply. A command has waited as long as it may."""
    return leases.renewal_seconds() if call.job.owner == jobs.SITE else 0


def _still_wanted(call: Call) -> bool:
    try:
        return claiming.renew(call)
    except (OperationalError, InterfaceError):
        connection.close()
        return True  # the reply is being paid for, and the database may be back when it comes
    finally:
        _free_connection()


def _store(
    call: Call, options: dict[str, Any], outcome: Completion | CallError, seconds: float
) -> Attempt:
    """Keep what was bought, even if the lease was lost. Doing it twice changes nothing."""
    fields: dict[str, Any] = {"options": options, "reminder": call.reminder, "seconds": seconds}
    if isinstance(outcome, CallError):
        fields["error"] = str(outcome)
    else:
        fields |= vars(outcome) | {"unread": True, "cost": _cost(call, outcome)}
    try:
        with transactions.writing():
            if isinstance(outcome, Completion):
                Job.objects.filter(pk=call.job_id).update(
                    cost=F("cost") + (fields["cost"] or 0), calls_bought=F("calls_bought") + 1
                )
            return Attempt.objects.create(call=call, token=call.token, **fields)
    except IntegrityError:  # the database went away just as it committed an earlier try
        return Attempt.objects.get(token=call.token)


def _cost(call: Call, completion: Completion) -> float | None:
    if not (price := call.model.price):
        return None
    return price.of(
        completion.input_tokens or estimate_tokens(call.prompt.text),
        completion.output_tokens or estimate_tokens(completion.reasoning + completion.text),
    )


def _patiently(step: Callable[[], _T], stop: threading.Event) -> _T:
    """Repeat `step` while the database is away or the disk is full, so that no reply is lost."""
    warned = last_try = False
    while True:
        try:
            return step()
        except (OperationalError, InterfaceError) as error:
            if last_try or connection.in_atomic_block:
                raise
            if not warned:
                logger.warning("Waiting for the database: %s", " ".join(str(error).split()))
            warned = True
            connection.close()
            last_try = stop.wait(1)


def _free_connection() -> None:
    """PostgreSQL has few connections, and a model may take minutes."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()
