"""Clearing what erased data leaves behind in the home folder."""

from pathlib import Path
from typing import Any

from django.db import connection

from benchmark.models import Task
from medley_site.storage.database import automatic_backups

_QUICK_TO_REWRITE = 25_000_000  # bytes


def scrub(*, keep_backups: bool = False, **_: Any) -> None:
    """Delete the automatic backups and tasks' results, and rid SQLite's files of deleted rows.

    Rewriting a large file would hold up the raters. SQLite has overwritten what was deleted there.
    """
    for path in [] if keep_backups else automatic_backups():
        path.unlink(missing_ok=True)
    Task.objects.filter(due_at=None).exclude(result=b"").only("pk").delete()
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        if Path(connection.settings_dict["NAME"]).stat().st_size < _QUICK_TO_REWRITE:
            cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
