"""In the web server: hand a heavy request over, and wait for its answer.

The sender gets the usual answer. Meanwhile a `HeavyRequest` says how far the work is.
"""

import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import Resolver404, resolve
from django.utils.http import url_has_allowed_host_and_scheme

from benchmark.core.progress import HowFar
from benchmark.queue import processes
from medley_site.heavy_requests.answering import OUT_OF_MEMORY
from medley_site.heavy_requests.exchange import STARTING, Exchange, new_exchange
from medley_site.heavy_requests.recognising import heavy_work_of, researcher_of
from medley_site.heavy_requests.tracking import tracked
from medley_site.serving.middleware import Handler

AT_ONCE = 3
WAITING_THREADS = 6
"""Each heavy request keeps a thread of the web server, which has this many to spare."""
POLL_SECONDS, SECONDS_TO_STOP = 0.2, 10
_ENDED = "It was ended before it answered, so look whether anything was stored."
_PERHAPS_MEMORY = "It may have lacked memory (MEDLEY_ANALYSIS_GIGABYTES)."
_TOO_MANY = "The site has too much large work in hand. Nothing was stored: send it again shortly."
_turns, _threads = threading.Semaphore(AT_ONCE), threading.Semaphore(WAITING_THREADS)


class _UnansweredError(Exception):
    """Its message is for the sender."""

    def __init__(self, message: str, status: int = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(message)
        self.status = status


def in_their_own_processes(get_response: Handler) -> Handler:
    """It stands before anything that reads the request's body."""
    if not settings.MEDLEY_HANDS_OVER_HEAVY_REQUESTS:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST" or "\0" in request.path:  # PostgreSQL cannot look for a NUL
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


def _answer_apart(request: HttpRequest, owner: User, title: str) -> HttpResponse:
    try:
        with (
            new_exchange(request) as exchange,
            _on_a_spare_thread(),
            tracked(exchange, owner=owner, title=title),
            _in_turn(exchange),
        ):
            return _answer_of_a_process(exchange)
    except _UnansweredError as error:
        return _refusal(request, title, error)
    finally:
        _forget_the_cached_session(request)


@contextmanager
def _on_a_spare_thread() -> Iterator[None]:
    if not _threads.acquire(blocking=False):
        raise _UnansweredError(_TOO_MANY, HTTPStatus.TOO_MANY_REQUESTS)
    try:
        yield
    finally:
        _threads.release()


@contextmanager
def _in_turn(exchange: Exchange) -> Iterator[None]:
    while not _turns.acquire(timeout=POLL_SECONDS):
        exchange.put_progress(HowFar("Waiting for its turn"))
        if reason := exchange.reason_to_stop():
            raise _UnansweredError(f"{reason} Nothing was stored.")
    try:
        exchange.put_progress(STARTING)
        yield
    finally:
        _turns.release()


def _answer_of_a_process(exchange: Exchange) -> HttpResponse:
    process = processes.start_command("answer_request", exchange.folder)
    try:
        _watch(exchange, process)
    finally:
        processes.end(process)
    if (answer := exchange.answer()) is not None:
        return answer
    if process.returncode == OUT_OF_MEMORY:
        raise _UnansweredError(
            "It needs more memory than the site allows it (MEDLEY_ANALYSIS_GIGABYTES)."
        )
    raise _UnansweredError(f"{exchange.reason_to_stop() or _PERHAPS_MEMORY} {_ENDED}")


def _watch(exchange: Exchange, process: "subprocess.Popen[bytes]") -> None:
    """Return when the process has ended, or has had its time to."""
    minutes, started = settings.MEDLEY_ANALYSIS_MINUTES, time.monotonic()
    while not (exchange.reason_to_stop() or _has_ended(process, POLL_SECONDS)):
        if time.monotonic() - started > 60 * minutes:
            exchange.ask_to_stop(
                f"It took over {minutes:g} minutes, which is all that the site allows it."
            )
    _has_ended(process, SECONDS_TO_STOP)


def _has_ended(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _refusal(request: HttpRequest, title: str, error: _UnansweredError) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": str(error)}, status=error.status)
    page = {"heading": f"{title} did not finish", "advice": error, "back": _page_of(request)}
    return render(request, "site/error.html", page, status=error.status)


def _page_of(request: HttpRequest) -> str:
    """Some forms are sent to an address that has no page."""
    page = request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, {request.get_host()}) else request.path


def _forget_the_cached_session(request: HttpRequest) -> None:
    """The other process may have changed it."""
    if request.session.session_key and (key := getattr(request.session, "cache_key", None)):
        cache.delete(key)
