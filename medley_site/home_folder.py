"""The folder that holds all state. Settings read it, so nothing here may import Django."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def open_home() -> Path:
    """Return `MEDLEY_HOME`, made if need be, and readable by its owner alone."""
    chosen = os.environ.get("MEDLEY_HOME")
    home = Path(chosen).expanduser().resolve() if chosen else user_data_path("medley-review")
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        # Linking a finished file lets two first starts agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def last_address(home: Path) -> str:
    """Where `medley start` last listened, so that links made in another shell lead there."""
    path = home / "address"
    return (path.read_text().strip() if path.exists() else "") or "http://127.0.0.1:8000"


def remember_address(home: Path, address: str) -> None:
    (home / "address").write_text(address)


def replace_secret_key(home: Path, key: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as draft:
        draft.write(key)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(home / "secret_key")
