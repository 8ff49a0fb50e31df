"""What `medley start` and `medley serve` share: where to listen, and what to tell the user."""

import os
import socket
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.signals import request_finished
from django.db import connections

from benchmark.core.errors import UserError
from medley_site.storage import home_folder
from ratings.core.hosts import is_this_machine

EVERY_ADDRESS = {"0.0.0.0", "::"}  # noqa: S104 - recognised here, never a default
_MOST_CONNECTIONS = 900
HIGHEST_PORT = 65535
HOSTING = "Install the `hosting` extra: pip install '.[hosting]'"


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="where to listen (default: 127.0.0.1)")
    parser.add_argument("--port", type=_port, default=8000, help="default: 8000; 0 picks one")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > HIGHEST_PORT:
        raise ArgumentTypeError(f"'{text}' is not a port from 0 to {HIGHEST_PORT}")
    return int(text)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)


def require_broker() -> None:
    if settings.MEDLEY_EMBEDDED_WORKER:
        raise UserError("CELERY_BROKER_URL is not set. With no broker, use `medley start`.")


def listen(host: str, port: int) -> socket.socket:
    """Take the port before any slow work, and make it the site's address unless one is set."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise UserError(
            f"Cannot listen on {host}:{port}: {cause}. See --host and --port."
        ) from error
    if not os.environ.get("MEDLEY_URL"):
        _adopt_address(host, listener.getsockname()[1])
    home_folder.remember_address(settings.MEDLEY_HOME, settings.MEDLEY_URL)
    return listener


def _adopt_address(host: str, port: int) -> None:
    if host in EVERY_ADDRESS:
        # Links are built from MEDLEY_URL and never from the Host header, so any name may be used.
        settings.ALLOWED_HOSTS.append("*")
    settings.ALLOWED_HOSTS.append(_local_name(host))
    settings.MEDLEY_URL = f"http://{_local_name(host)}:{port}"


def _local_name(host: str) -> str:
    if host in EVERY_ADDRESS:
        host = "::1" if ":" in host else "127.0.0.1"
    return f"[{host}]" if ":" in host else host


def whereabouts(host: str, port: int = 0) -> str:
    line = f"Medley Review is at {settings.MEDLEY_URL}/ and Ctrl-C stops it."
    if host in EVERY_ADDRESS and not os.environ.get("MEDLEY_URL"):
        return f"{line}\nFor links that work on other machines, set MEDLEY_URL."
    if settings.MEDLEY_BEHIND_PROXY and port and is_this_machine(f"//{_local_name(host)}"):
        local = f"http://{_local_name(host)}:{port}"
        return f"{line}\nOn this machine, it and its links work at {local} too, without the proxy."
    return line


def raters_in_turn(application: WSGIApplication) -> WSGIApplication:
    """Answer raters on one thread, leaving the other threads to slower pages.

    Their requests are short and SQLite has one writer, so threads that run them side by side only
    fight over the interpreter, at the cost of a quarter of the throughput. Only that thread keeps
    its connection to the database, since each holds megabytes.
    """
    request_finished.connect(_close_connections)  # it is sent on the server's own thread
    turns = ThreadPoolExecutor(1, "raters")

    def in_turn(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"].startswith("/rate/"):
            return turns.submit(application, environ, start_response).result()
        return application(environ, start_response)

    return in_turn


def _close_connections(**_: object) -> None:
    connections.close_all()


def most_connections() -> int:
    """As many as the limit on open files leaves room for. Each rater's browser keeps several."""
    if sys.platform == "win32":
        return _MOST_CONNECTIONS
    import resource

    usual, greatest = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 4 * _MOST_CONNECTIONS
    allowed = wanted if greatest == resource.RLIM_INFINITY else min(wanted, greatest)
    if 0 <= usual < allowed:  # macOS starts with 256
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, greatest))
    return min(_MOST_CONNECTIONS, allowed // 3)
