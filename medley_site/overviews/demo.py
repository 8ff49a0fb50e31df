"""Filling in the demo behind a site that is already serving."""

import subprocess

from benchmark.models import Call
from benchmark.queue import processes
from ratings import demo

_filling: "list[subprocess.Popen[bytes]]" = []


def start_filling() -> None:
    if demo.missing_studies():
        _filling.append(processes.start_command("demo", "--behind-the-site"))


def percent_done() -> int | None:
    """None unless it is under way. Nearly all the time goes on the scripted calls."""
    if not any(process.poll() is None for process in _filling):
        return None
    done = Call.objects.filter(status=Call.Status.DONE, model__name__in=demo.SCRIPTS).count()
    return min(90, 90 * done // demo.USUAL_CALLS) + 5 * (2 - len(demo.missing_studies()))


def has_failed() -> bool:
    return any(process.poll() for process in _filling) and bool(demo.missing_studies())
