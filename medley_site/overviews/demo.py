"""Filling in the demo behind a site that is already serving."""

import subprocess
from dataclasses import replace

from benchmark.models import Call, Run
from benchmark.queue import jobs, processes
from ratings import demo

_filling: "list[subprocess.Popen[bytes]]" = []


def start_filling() -> None:
    if demo.missing_studies():
        _filling.append(processes.start_command("demo", "--behind-the-site"))


def percent_done() -> int | None:
    """None unless it is under way. Nearly all the time goes on the scripted calls."""
    if not _is_filling():
        return None
    done = Call.objects.filter(status=Call.Status.DONE, model__name__in=demo.SCRIPTS).count()
    return min(90, 90 * done // demo.USUAL_CALLS) + 5 * (2 - len(demo.missing_studies()))


def true_progress(run: Run, progress: jobs.Progress) -> jobs.Progress:
    """The demo's process is no worker, so the queue takes its runs for interrupted."""
    is_ours = _is_filling() and run.model in demo.SCRIPTS and progress.state == "interrupted"
    return replace(progress, state="running") if is_ours else progress


def _is_filling() -> bool:
    return any(process.poll() is None for process in _filling)


def has_failed() -> bool:
    return any(process.poll() for process in _filling) and bool(demo.missing_studies())
