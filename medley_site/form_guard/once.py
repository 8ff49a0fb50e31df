"""A form that is sent twice acts once, and both get the same answer.

A browser shows only the second answer to a double click, and that may be the one place where a
link or a token ever shows. So the first is kept for a few minutes, encrypted with a key that comes
from the sender's page and is stored nowhere.
"""

import base64
import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import IntegrityError, connection, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone

from medley_site.form_guard.reading import CSRF_FIELD
from medley_site.models import SentForm
from medley_site.serving.responses import packed, unpacked

ANSWER_KEPT = timedelta(minutes=10)
WAIT_SECONDS = 20.0


class NoAnswerError(Exception):
    """The form was sent before, and that answer cannot be given again."""

    def __init__(self, *, finished: bool) -> None:
        self.finished = finished


class Sending:
    """One form with one content. Going back and changing it makes another."""

    def __init__(self, request: HttpRequest) -> None:
        key = _key_of(request)
        self.cipher = Fernet(base64.urlsafe_b64encode(key))
        self.digest = hashlib.sha256(key).hexdigest()
        self.row = SentForm.objects.filter(digest=self.digest)
        self.has_written = False

    def claim(self) -> HttpResponse | None:
        """Return None if this request is the one to act, or else the answer of the one that did."""
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            earlier = self.row.first()
            if earlier is None and self._insert():
                connection.execute_wrappers.append(self._notice_writes)
                return None
            if earlier and earlier.answer:
                return unpacked(self.cipher.decrypt(bytes(earlier.answer)))
            if earlier and (earlier.finished_at or time.monotonic() > deadline):
                raise NoAnswerError(finished=bool(earlier.finished_at))
            time.sleep(0.1)

    def finish(self, response: HttpResponseBase) -> None:
        """A form that changed nothing, or met a fault, may be sent again."""
        connection.execute_wrappers.remove(self._notice_writes)
        with suppress(DatabaseError):  # the first sender must still get the answer
            if not self.has_written or response.status_code >= 500:
                self.row.delete()
            elif isinstance(response, HttpResponse):
                answer = self.cipher.encrypt(packed(response))
                self.row.update(finished_at=timezone.now(), answer=answer)
            else:
                self.row.update(finished_at=timezone.now())

    def _insert(self) -> bool:
        try:
            with transaction.atomic():
                SentForm.objects.create(digest=self.digest)
        except IntegrityError:
            return False
        return True

    def _notice_writes(self, execute: Callable[..., Any], sql: object, *rest: Any) -> Any:
        self.has_written |= str(sql).lstrip().startswith(("INSERT", "UPDATE", "DELETE"))
        return execute(sql, *rest)


def forget_old() -> None:
    now = timezone.now()
    answered = SentForm.objects.filter(finished_at__lt=now - ANSWER_KEPT).exclude(answer=None)
    if answered.exists():
        answered.update(answer=None)
        SentForm.objects.filter(
            sent_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE)
        ).delete()


def _key_of(request: HttpRequest) -> bytes:
    """It cannot be guessed, since the stamp among the fields holds a random secret."""
    fields = sorted(item for item in request.POST.lists() if item[0] != CSRF_FIELD)
    key = hashlib.sha256(json.dumps([request.user.pk, request.path, fields]).encode())
    for name in request.FILES:
        for file in request.FILES.getlist(name):
            key.update(json.dumps([name, file.name, file.size]).encode())
            for chunk in file.chunks():
                key.update(chunk)
            file.seek(0)
    return key.digest()
