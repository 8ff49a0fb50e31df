"""A form that is sent twice acts once, and both get the same answer.

A browser shows only the second answer to a double click, and that may be the one place where a
link or a token ever shows. So the first is kept for a few minutes, encrypted with a key that comes
from the sender's page and is stored nowhere.
"""

import base64
import hashlib
import json
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils import timezone

from benchmark.models import SentForm

ANSWER_KEPT = timedelta(minutes=10)
WAIT_SECONDS = 20.0


class AlreadySentError(Exception):
    """The form was sent before, and that answer cannot be given again."""


def answer_once(request: HttpRequest, act: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Going back and changing a form makes another. One that met a fault may be sent again."""
    from cryptography.fernet import Fernet  # large, and workers load this module too

    key = _key_of(request)
    cipher, digest = Fernet(base64.urlsafe_b64encode(key)), hashlib.sha256(key).hexdigest()
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        sent, is_first = SentForm.objects.get_or_create(digest=digest)
        if is_first:
            break
        if sent.answer:
            return _unpacked(cipher.decrypt(bytes(sent.answer)))
        if sent.finished_at or time.monotonic() > deadline:
            raise AlreadySentError
        time.sleep(0.1)
    row, response = SentForm.objects.filter(digest=digest), None
    try:
        response = act()
    finally:
        with suppress(DatabaseError):  # the first sender must still get the answer
            if isinstance(response, HttpResponse):
                row.update(finished_at=timezone.now(), answer=cipher.encrypt(_packed(response)))
            else:
                row.delete()
    return response


def forget_old() -> None:
    now = timezone.now()
    answered = SentForm.objects.filter(finished_at__lt=now - ANSWER_KEPT).exclude(answer=None)
    if answered.exists():
        answered.update(answer=None)
        SentForm.objects.filter(
            sent_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE)
        ).delete()


def _key_of(request: HttpRequest) -> bytes:
    """Among the fields is the CSRF token, which is random for each drawing of a page."""
    fields = [request.user.pk, request.get_full_path(), sorted(request.POST.lists())]
    key = hashlib.sha256(json.dumps(fields).encode())
    for name in request.FILES:
        for file in request.FILES.getlist(name):
            key.update(json.dumps([name, file.name, file.size]).encode())
            for chunk in file.chunks():
                key.update(chunk)
            file.seek(0)
    return key.digest()


def _packed(response: HttpResponse) -> bytes:
    head = json.dumps([response.status_code, dict(response.items())])
    return zlib.compress(head.encode() + b"\n" + response.content)


def _unpacked(stored: bytes) -> HttpResponse:
    head, _, content = zlib.decompress(stored).partition(b"\n")
    status, headers = json.loads(head)
    if address := headers.get("Location"):
        return HttpResponseRedirect(address, status=status, headers=headers)
    return HttpResponse(content, status=status, headers=headers)
