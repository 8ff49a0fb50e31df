"""Write transactions that take turns with the raters'."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

from django.db import connection, transaction

from benchmark.core.batches import batches_of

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


def batches_to_write(rows: Sequence[_Row]) -> Iterator[Sequence[_Row]]:
    """With pauses on SQLite, whose waiting writers would never find the gaps between them."""
    for number, batch in enumerate(batches_of(rows)):
        if number and connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(_PAUSE_SECONDS)
        yield batch
