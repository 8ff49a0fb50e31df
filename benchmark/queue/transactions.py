"""Write transactions that take turns with the raters'."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import Model

from benchmark.core.batches import batches_of
from benchmark.core.progress import in_step

_Row = TypeVar("_Row")
_PAUSE_SECONDS = 0.03  # a writer that has just begun to wait looks every 25 ms at the least
_sqlite_writer = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. SQLite's writers sleep and poll when it is busy, so threads queue here."""
    with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield


def one_commit() -> AbstractContextManager[None]:
    """Join several writes on SQLite, where every commit holds up all writers while it syncs.

    On PostgreSQL they stay apart, so that their locks are not taken in the wrong order.
    """
    return writing() if connection.vendor == "sqlite" else nullcontext()


def update_each(model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Give each row its own plain values, which its id follows. `bulk_update` is far slower."""
    meta, quote = model._meta, connection.ops.quote_name
    columns = ", ".join(f"{quote(name)} = %s" for name in fields)
    statement = f"UPDATE {quote(meta.db_table)} SET {columns} WHERE {quote(meta.pk.attname)} = %s"  # noqa: S608
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany(statement, list(rows))


def batches_to_write(rows: Sequence[_Row], *, step: str = "") -> Iterator[Sequence[_Row]]:
    batches = batches_of(rows)
    return in_turns(in_step(step, batches) if step else batches)


def in_turns(writes: Iterable[_Row]) -> Iterator[_Row]:
    """With pauses on SQLite, whose waiting writers would never find the gaps between them."""
    for number, each in enumerate(writes):
        if number and connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(_PAUSE_SECONDS)
        yield each
