"""In the web server: hand a heavy request over, and wait for its answer.

The sender gets the usual answer. Meanwhile a `HeavyRequest` says how far the work is.
"""

import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.exceptions import MiddlewareNotUsed
from django.db import DatabaseError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import Resolver404, resolve
from django.utils import timezone

from benchmark.core.progress import HowFar
from benchmark.queue import processes
from medley_site.heavy_requests.answering import OUT_OF_MEMORY
from medley_site.heavy_requests.exchange import Exchange
from medley_site.heavy_requests.recognising import heavy_work_of, researcher_of
from medley_site.models import HeavyRequest
from medley_site.serving.middleware import Handler

AT_ONCE = 3
POLL_SECONDS, SECONDS_TO_STOP = 0.5, 10
_SILENT_FOR = timedelta(minutes=1)
_CANCELLED = "It was cancelled."
_ENDED = "It was ended before it answered, so look whether anything was stored."
_turns = threading.Semaphore(AT_ONCE)


class _UnansweredError(Exception):
    """Its message is for the sender."""


def in_their_own_processes(get_response: Handler) -> Handler:
    """It stands before anything that reads the request's body."""
    if not settings.MEDLEY_HANDS_OVER_HEAVY_REQUESTS:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST":
            return get_response(request)
        try:
            request.resolver_match = match = resolve(request.path_info)
        except Resolver404:
            return get_response(request)
        owner = researcher_of(request, match)
        if owner and (title := heavy_work_of(request, match, owner)):
            return _answer_apart(request, owner, title)
        return get_response(request)

    return middleware


def under_way(researcher: User) -> QuerySet[HeavyRequest]:
    """Not those of a server that has since been killed."""
    alive = HeavyRequest.objects.filter(seen_at__gt=timezone.now() - _SILENT_FOR).order_by("pk")
    return alive if researcher.is_superuser else alive.filter(owner=researcher)


def _answer_apart(request: HttpRequest, owner: User, title: str) -> HttpResponse:
    HeavyRequest.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()
    work = HeavyRequest.objects.create(owner=owner, title=title)
    try:
        with tempfile.TemporaryDirectory(prefix="medley-") as folder:
            exchange = Exchange(Path(folder))
            exchange.put_request(request)
            return _in_turn(work, exchange)
    except _UnansweredError as error:
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": str(error)}, status=400)
        page = {"heading": f"{title} did not finish", "advice": error, "back": request.path}
        return render(request, "site/error.html", page, status=400)
    finally:
        _forget_the_cached_session(request)
        with suppress(DatabaseError):
            work.delete()


def _in_turn(work: HeavyRequest, exchange: Exchange) -> HttpResponse:
    while not _turns.acquire(timeout=POLL_SECONDS):
        if _is_cancelled(work, HowFar("Waiting for its turn")):
            raise _UnansweredError(f"{_CANCELLED} Nothing was stored.")
    try:
        process = processes.start_command("answer_request", exchange.folder)
        try:
            _watch(work, exchange, process)
        finally:
            processes.end(process)
    finally:
        _turns.release()
    if (answer := exchange.answer()) is not None:
        return answer
    if process.returncode == OUT_OF_MEMORY:
        raise _UnansweredError(
            "It needs more memory than the site allows it (MEDLEY_ANALYSIS_GIGABYTES)."
        )
    raise _UnansweredError(f"{exchange.reason_to_stop()} {_ENDED}".strip())


def _watch(work: HeavyRequest, exchange: Exchange, process: "subprocess.Popen[bytes]") -> None:
    """Return when the process has ended, or has had its time to."""
    minutes, started = settings.MEDLEY_ANALYSIS_MINUTES, time.monotonic()
    while not _has_ended(process, POLL_SECONDS):
        if _is_cancelled(work, exchange.progress()):
            exchange.ask_to_stop(_CANCELLED)
        elif time.monotonic() - started > 60 * minutes:
            exchange.ask_to_stop(
                f"It took over {minutes:g} minutes, which is all that the site allows it."
            )
        else:
            continue
        _has_ended(process, SECONDS_TO_STOP)
        return


def _has_ended(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _is_cancelled(work: HeavyRequest, progress: HowFar) -> bool:
    """Also notes how far it is. A busy database is no reason to end it."""
    wanted = HeavyRequest.objects.filter(pk=work.pk, cancelled=False)
    try:
        return not wanted.update(seen_at=timezone.now(), **progress._asdict())
    except DatabaseError:
        return False


def _forget_the_cached_session(request: HttpRequest) -> None:
    """The other process may have changed it."""
    if request.session.session_key and (key := getattr(request.session, "cache_key", None)):
        cache.delete(key)
