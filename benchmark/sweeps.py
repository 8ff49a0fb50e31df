"""Periodic work that other apps hand to the dispatcher: see `dispatch.register_sweep`."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sweep:
    work: Callable[[], object]
    every: float
    when: Callable[[], object] | None
    _busy: threading.Lock = field(default_factory=threading.Lock)

    def run(self) -> None:
        """Once at a time in a process, so that a slow sweep cannot take every worker thread."""
        if self._busy.acquire(blocking=False):
            try:
                self.work()
            finally:
                self._busy.release()


SWEEPS: dict[str, Sweep] = {}
