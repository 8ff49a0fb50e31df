"""How a command tells what has become of its runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from benchmark.core.errors import UserError
from benchmark.jobs import Progress
from benchmark.llm.estimates import money
from benchmark.models import Run

Entries = Sequence[Mapping[str, Any]]


def summary(run: Run, entries: Entries) -> str:
    counts = Counter(entry["status"] for entry in entries)
    parts = [f"{counts['ok']} scored, {counts['failed']} failed, {counts['unjudged']} unjudged"]
    if counts["ok"] and not run.progressive:
        mms = fmean(entry["total_score"] for entry in entries if entry["status"] == "ok")
        parts.append(f"{'' if run.panel else 'rules-only '}MMS {100 * mms:.1f}")
    if run.job.cost:
        parts.append(f"spent {money(run.job.cost)}")
    if run.scripted:
        parts.append("scripted model")
    if any(judge.scripted for judge in run.panel):
        parts.append("scripted judge")
    return f"{run}: {'; '.join(parts)}"


def check_complete(entries: Entries, states: Mapping[int, Progress]) -> None:
    """Raise the one line that says why a case is left without a score."""
    if not (left := [entry for entry in entries if entry["status"] != "ok"]):
        return
    for state in states.values():
        if state.state == "paused":
            raise UserError(f"Paused. {state.reason.rstrip('.')}. The same command resumes.")
        if state.state == "cancelled":
            raise UserError("The run was cancelled. The same command resumes it.")
    raise UserError(
        f"{len(left)} of {len(entries)} cases have no score; the same command tries them again. "
        f"{left[0]['instance_id']}: {left[0].get('error', '')}"
    )
