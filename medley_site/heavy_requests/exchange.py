"""The temporary folder through which the web server and a request's own process talk."""

import json
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from benchmark.core.progress import HowFar
from medley_site.serving.responses import packed, unpacked

# `medley start` and `medley serve` settle these after the settings were loaded.
_SETTLED_LATE = ("MEDLEY_URL", "ALLOWED_HOSTS")
_PREFIX = "medley-request-"
_ABANDONED_AFTER_SECONDS = 24 * 3600
STARTING = HowFar("Starting")


@dataclass(frozen=True)
class Exchange:
    folder: Path

    def put_request(self, request: HttpRequest) -> None:
        environ = {key: value for key, value in request.META.items() if isinstance(value, str)}
        self._put("request", [environ, {name: getattr(settings, name) for name in _SETTLED_LATE}])
        with (self.folder / "upload").open("wb") as upload:
            shutil.copyfileobj(request, upload)

    def take_request(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its WSGI environment, and the server's settings. Its cookies must not stay on disk."""
        environ, settled = self._get("request")
        (self.folder / "request").unlink()
        return environ, settled

    def open_upload(self) -> IO[bytes]:
        """It loses its name, so that it goes with this process, however that ends."""
        upload = (self.folder / "upload").open("rb")
        with suppress(PermissionError):  # Windows removes no file that is open
            (self.folder / "upload").unlink()
        return upload

    def put_progress(self, progress: HowFar) -> None:
        with suppress(PermissionError):  # Windows replaces no file that is being read
            self._put("progress", progress)

    def progress(self) -> HowFar:
        return HowFar(*self._get("progress") or STARTING)

    def ask_to_stop(self, reason: str) -> None:
        """The first reason stands. The request may have been answered just now."""
        if not self.reason_to_stop():
            with suppress(FileNotFoundError, PermissionError):
                self._put("stop", reason)

    def reason_to_stop(self) -> str:
        return self._get("stop") or ""

    def put_answer(self, response: HttpResponseBase) -> None:
        self._write("answer", packed(response))

    def answer(self) -> HttpResponse | None:
        file = self.folder / "answer"
        return unpacked(file.read_bytes()) if file.exists() else None

    def _put(self, name: str, data: object) -> None:
        self._write(name, json.dumps(data).encode())

    def _write(self, name: str, content: bytes) -> None:
        """The file appears whole."""
        part = self.folder / f"{name}.{threading.get_ident()}.part"
        part.write_bytes(content)
        part.replace(self.folder / name)

    def _get(self, name: str) -> Any:
        try:
            return json.loads((self.folder / name).read_text(encoding="ascii"))
        except (FileNotFoundError, PermissionError):
            return None


@contextmanager
def new_exchange(request: HttpRequest) -> Iterator[Exchange]:
    _clear_what_killed_servers_left()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder:
        exchange = Exchange(Path(folder))
        exchange.put_request(request)
        yield exchange


def _clear_what_killed_servers_left() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # it has gone, or is another user's
            if time.time() - folder.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(folder)
