"""How a run's model was really asked, where that differs from what was set."""

from typing import Any

from benchmark.llm.requests import temperature_in_words
from benchmark.models import Run
from benchmark.runs.pipeline import STEP_KIND


def parameters_sent(run: Run) -> dict[str, Any]:
    """The temperature is None if a reply was asked without it. `refused` names what was refused."""
    parameters = dict(run.parameters)
    if None in _temperatures(run):
        parameters["temperature"] = None
    if run.target and run.target.refused:
        parameters["refused"] = ", ".join(run.target.refused)
    return parameters


def temperature_of(run: Run) -> str:
    """In words. Empty before the first reply, and for an imported file that does not give it."""
    if run.target:
        return temperature_in_words(sent) if (sent := _temperatures(run)) else ""
    given = run.parameters.get("temperature", "")
    return "" if isinstance(given, str) else temperature_in_words({given})


def _temperatures(run: Run) -> set[float | None]:
    return run.target.temperatures_sent(kind=STEP_KIND) if run.target else set()
