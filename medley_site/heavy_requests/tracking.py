"""How far each heavy request is, and cancelling it, from any process of the web server."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from medley_site.heavy_requests.exchange import Exchange
from medley_site.models import HeavyRequest

_NOTED_EVERY_SECONDS = 0.5
_SILENT_FOR = timedelta(minutes=1)
_CANCELLED = "It was cancelled."
# On SQLite the work itself may hold the write lock. Its row can then be told nothing.
_in_this_process: dict[int, Exchange] = {}


@contextmanager
def tracked(exchange: Exchange, *, owner: User, title: str) -> Iterator[None]:
    HeavyRequest.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()
    number = HeavyRequest.objects.create(owner=owner, title=title).pk
    row, ended = HeavyRequest.objects.filter(pk=number), threading.Event()
    noting = threading.Thread(target=_keep_in_step, args=(row, exchange, ended), daemon=True)
    _in_this_process[number] = exchange
    noting.start()
    try:
        yield
    finally:
        del _in_this_process[number]
        ended.set()
        noting.join()
        with suppress(DatabaseError):
            row.delete()


def under_way(researcher: User) -> list[HeavyRequest]:
    works = list(_seen_by(researcher).select_related("owner").order_by("pk"))
    for work in works:
        if exchange := _in_this_process.get(work.pk):
            work.step, work.percent = exchange.progress()
            work.cancelled |= bool(exchange.reason_to_stop())
    return works


def cancel(number: int, *, by: User) -> None:
    row = _seen_by(by).filter(pk=number)
    if row.exists() and (exchange := _in_this_process.get(number)):
        exchange.ask_to_stop(_CANCELLED)
    row.update(cancelled=True)


def _seen_by(researcher: User) -> QuerySet[HeavyRequest]:
    """Not those of a server that has since been killed."""
    is_alive = Q(seen_at__gt=timezone.now() - _SILENT_FOR) | Q(pk__in=list(_in_this_process))
    alive = HeavyRequest.objects.filter(is_alive)
    return alive if researcher.is_superuser else alive.filter(owner=researcher)


def _keep_in_step(row: QuerySet[HeavyRequest], exchange: Exchange, ended: threading.Event) -> None:
    """On a thread of its own, so that a busy database delays no cancel and no cap."""
    with closing(connection):
        while not ended.wait(_NOTED_EVERY_SECONDS):
            with suppress(DatabaseError):
                if row.filter(cancelled=True).exists():
                    exchange.ask_to_stop(_CANCELLED)
                row.update(seen_at=timezone.now(), **exchange.progress()._asdict())
