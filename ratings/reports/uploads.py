"""Ratings files that researchers upload. Each is its owner's alone."""

import zlib
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db.models import QuerySet
from django.utils import timezone

from benchmark.core.tables import check_size
from ratings.models import StoredReport

# Text of this size is analysed in a few seconds. A zip or xlsx file holds ten times as much.
AT_ONCE_BYTES = 3_000_000
AT_ONCE_COMPARISONS = 500_000


def uploads_of(owner: User) -> QuerySet[StoredReport]:
    return StoredReport.objects.filter(owner=owner).defer("upload", "bundle")


def analyse_upload(*, owner: User, file: "File[bytes]", **options: Any) -> StoredReport:
    """A small file is analysed at once, and a fault in it stores nothing. A large one is queued.

    `options` are those of `check_file`.
    """
    name, size = file.name or "upload", file.size
    check_size(size, name)
    report = StoredReport(owner=owner, name=name, options=options)
    if bundle := _bundle_if_quick(file, name, options):
        report.bundle, report.analysed_at = bundle, timezone.now()
    else:
        packer = zlib.compressobj(1)
        report.upload = b"".join([*map(packer.compress, file.chunks()), packer.flush()])
        report.due_at = timezone.now()
    report.save()
    return report


def _bundle_if_quick(file: "File[bytes]", name: str, options: dict[str, Any]) -> bytes | None:
    content = file.read(AT_ONCE_BYTES + 1)
    if len(content) * (10 if content.startswith(b"PK") else 1) > AT_ONCE_BYTES:
        return None
    from ratings.stats.files import check_file

    checked = check_file(content, name=name, **options)
    return checked.analyse().bundle() if checked.comparisons <= AT_ONCE_COMPARISONS else None
