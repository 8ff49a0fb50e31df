"""Keeping a large file in the database in parts, since raters wait for each write on SQLite."""

from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from benchmark.models import FilePart, ImportFile, Task
from benchmark.queue.transactions import in_turns

PART_BYTES = 2_000_000
_TO_GET_AN_OWNER = timedelta(minutes=10)


def write(code: str, content: bytes) -> None:
    """The caller then stores the import's file, or the task, that has this code."""
    for start in in_turns(range(0, len(content), PART_BYTES)):
        FilePart.objects.create(code=code, content=content[start : start + PART_BYTES])


def read(code: str) -> bytes:
    parts = FilePart.objects.filter(code=code).order_by("pk")
    return b"".join(parts.values_list("content", flat=True))


def delete(code: str) -> None:
    _delete(FilePart.objects.filter(code=code))


def delete_with_the_file(instance: ImportFile, **_: Any) -> None:
    """Receives `post_delete`."""
    transaction.on_commit(partial(delete, instance.code))


def delete_unowned() -> None:
    """Those that a process left behind when it died."""
    old = FilePart.objects.filter(created_at__lt=timezone.now() - _TO_GET_AN_OWNER)
    for owners in (ImportFile.objects.all(), Task.objects.unfinished()):
        old = old.exclude(code__in=owners.values("code"))
    _delete(old)


def _delete(parts: QuerySet[FilePart]) -> None:
    for pk in in_turns(list(parts.values_list("pk", flat=True))):
        FilePart.objects.filter(pk=pk).delete()
