"""Making a study from a study file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmark.core.errors import UserError
from benchmark.runs import find_run, latest_run
from ratings.core.pool import Pool
from ratings.core.spec import parse_spec
from ratings.core.yaml_files import read_yaml
from ratings.models import Study
from ratings.own_items import file_pool
from ratings.run_pairs import MODELS, run_pool
from ratings.studies import create_study

_EXAMPLE = "{models: [model-a, model-b]} or {file: items.csv}"


def create_from_file(*, path: Path) -> Study:
    """The study is left open. It has no owner, so administrators manage it."""
    try:
        keys = read_yaml(path.read_bytes(), name=path.name)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if not isinstance(keys, dict):
        raise UserError(f"{path.name} must hold keys, at least 'slug' and 'responses'.")
    keys = {str(key).strip().lower().replace(" ", "_"): value for key, value in keys.items()}
    responses, rubric = keys.pop("responses", None), keys.pop("rubric", None)
    spec = parse_spec(keys)
    if not isinstance(responses, Mapping):
        raise UserError(f"In the study, the key 'responses' must be {_EXAMPLE}.")
    if "file" in responses:
        pool = file_pool(responses=responses, rubric=rubric, folder=path.parent)
    elif rubric is None:
        pool = models_pool(responses)
    else:
        raise UserError("'rubric' goes with a file of responses. Runs use the benchmark's rubric.")
    return create_study(pool=pool, spec=spec)


def models_pool(responses: Mapping[str, Any]) -> Pool:
    """`models` holds names, for their latest runs, or the numbers of runs."""
    for key in responses.keys() - {"models", "pairing"}:
        raise UserError(f"In 'responses', unknown key '{key}'. It must be {_EXAMPLE}.")
    models = responses.get("models")
    if isinstance(models, str):
        models = [name.strip() for name in models.split(",")]
    if not isinstance(models, list):
        raise UserError("In 'responses', 'models' must be a list, such as [model-a, model-b].")
    try:
        runs = [find_run(str(m)) if isinstance(m, int) else latest_run(str(m)) for m in models]
    except UserError as error:
        raise UserError(f"In 'responses', 'models': {error}") from error
    return run_pool(runs=runs, pairing=str(responses.get("pairing", MODELS)))
