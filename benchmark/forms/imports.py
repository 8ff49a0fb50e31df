"""Keeping a form's files and entries between requests, which different processes may answer."""

import zlib
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from benchmark.core.errors import UserError
from benchmark.core.json_text import storable
from benchmark.core.tables.files import NamedSource
from benchmark.models import Import, ImportFile
from benchmark.queue import file_parts

PARAMETER = "import"
KEPT_FOR = timedelta(hours=1)
MOST_HELD = 5
GONE = "The file is no longer kept. Choose it again."


def begin(*, owner: User, address: str) -> Import:
    """Only a researcher's latest few are kept."""
    held = Import.objects.create(owner=owner, address=address)
    waiting = Import.objects.filter(owner=owner, task="").order_by("-used_at")
    if older := list(waiting.values_list("pk", flat=True)[MOST_HELD:]):
        Import.objects.filter(pk__in=older).delete()
    return held


def find(code: str, *, owner: User, address: str) -> Import | None:
    own = Import.objects.filter(code=storable(code), owner=owner, address=address)
    return own.filter(used_at__gt=timezone.now() - KEPT_FOR).first() if code else None


def change(
    held: Import, files: Mapping[str, Sequence["UploadedFile[bytes]"]], **changes: Any
) -> None:
    """`files` take the place of those of their fields. One that has been agreed stays as it is."""
    packed = [_stored(held, field, upload) for field, chosen in files.items() for upload in chosen]
    with transaction.atomic():
        waiting = Import.objects.filter(pk=held.pk, task="")
        if waiting.update(**changes, version=F("version") + 1, preview=b"", used_at=timezone.now()):
            held.files.filter(field__in=files).delete()
            for file in packed:
                file.save()


def files_of(held: Import) -> dict[str, list[NamedSource]]:
    """By field. Whoever reads one fetches it, so that the web process need not."""
    files: dict[str, list[NamedSource]] = {}
    for code, field, name in held.files.order_by("pk").values_list("code", "field", "name"):
        files.setdefault(field, []).append(NamedSource(partial(content_of, code), name))
    return files


def content_of(code: str) -> bytes:
    try:
        return zlib.decompress(file_parts.read(code))
    except zlib.error:  # some or all of its parts have been deleted
        raise UserError(GONE) from None


def clear_old() -> None:
    if (old := Import.objects.filter(used_at__lte=timezone.now() - KEPT_FOR)).exists():
        old.delete()
    file_parts.delete_unowned()


def _stored(held: Import, field: str, upload: "UploadedFile[bytes]") -> ImportFile:
    """Store its parts, and return the row that is to own them."""
    file = ImportFile(held=held, field=field, name=storable(upload.name or "upload"))
    packer = zlib.compressobj(1)
    file_parts.write(file.code, b"".join([*map(packer.compress, upload.chunks()), packer.flush()]))
    return file
