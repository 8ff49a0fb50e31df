"""Telling tools' logs from other files, by their content."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from benchmark.core.errors import UserError
from benchmark.core.tables.json_rows import json_values
from benchmark.core.tables.reading import if_any
from benchmark.core.text import decode
from ratings.formats.responses.logs import batches, harness, inspect_ai, promptfoo
from ratings.formats.responses.logs.records import Record, Records, ToolLog

_MAY_BE_JSON = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]*+[\[{`]")
_FENCE = re.compile(r"\A```\w*+|```\Z")
_MARKS = ('"eval"', '"epoch"', '"promptIdx"', '"filtered_resps"', '"custom_id"', '"configs"')
_KINDS = (
    *(inspect_ai.is_log, inspect_ai.is_sample, promptfoo.is_log, promptfoo.is_result),
    *(harness.is_sample, harness.is_results, batches.is_input, batches.is_output),
)


class FileContent(NamedTuple):
    content: bytes
    name: str


def find_logs(files: Sequence[FileContent]) -> tuple[dict[int, ToolLog | None], list[str]]:
    """By its place, each file that a tool wrote, and what they lack.

    A file that only goes with another is None.
    """
    parsed = {at: found for at, file in enumerate(files) if (found := _records(file))}
    inputs = {at: each for at, each in parsed.items() if batches.is_input(each[0][1])}
    results = {at: each[0][1] for at, each in parsed.items() if harness.is_results(each[0][1])}
    models = {harness.time_of(files[at].name): str(r["model_name"]) for at, r in results.items()}
    with _refusing_other_shapes("A batch's input"):
        requests = batches.requests_of(inputs.values())
    logs: dict[int, ToolLog | None] = dict.fromkeys([*inputs, *results])
    for at, file in enumerate(files):
        with _refusing_other_shapes(file.name):
            if at in parsed and at not in logs:
                logs[at] = _log(parsed[at], file, requests, models)
            elif file.content.startswith(b"PK") and (log := inspect_ai.read_archive(*file)):
                logs[at] = log
    kinds = {log.kind for log in logs.values() if log}
    for given, kind, lacking in (
        (inputs, batches.KIND, "output"),
        (results, harness.KIND, "samples"),
    ):
        if given and kind not in kinds:
            name = files[next(iter(given))].name
            raise UserError(f"{name} holds no responses. Add the {lacking} file of its run.")
    outputs = (each for each in parsed.values() if batches.is_output(each[0][1]))
    lost = batches.unanswered(inputs.values(), outputs)
    return logs, if_any(lost, "request", " of a batch, with no answer")


def _log(
    records: Records, file: FileContent, requests: batches.Requests, models: dict[str, str]
) -> ToolLog:
    first, name, size = records[0][1], file.name, len(file.content)
    if (inspect_ai.is_log(first) or promptfoo.is_log(first)) and len(records) > 1:
        raise UserError(f"{name} holds several logs. Give each as a file of its own.")
    if inspect_ai.is_log(first):
        return inspect_ai.read_samples(first.get("samples") or (), first["eval"], name, size)
    if inspect_ai.is_sample(first):
        return inspect_ai.read_samples((each for _, each in records), {}, name, size)
    if promptfoo.is_log(first):
        return promptfoo.read_results(list(enumerate(first["results"]["results"], 1)), name)
    if promptfoo.is_result(first):
        return promptfoo.read_results(records, name)
    if harness.is_sample(first):
        return harness.read_samples(records, name, models)
    return batches.read_output(records, name, requests)


def _records(file: FileContent) -> Records:
    """Empty unless the first is of a kind that a tool writes."""
    if not _MAY_BE_JSON.match(file.content):
        return []
    text = _FENCE.sub("", decode(file.content, name=file.name).strip()).strip()
    if not any(mark in text for mark in _MARKS):
        return []
    if not re.match(r'\[\s*+\{|\{\s*+"', text):
        return []
    values = json_values(io.StringIO(text, newline=""), file.name)
    number, first = next(values)
    return [(number, first), *values] if _is_of_a_tool(first) else []


def _is_of_a_tool(record: Record) -> bool:
    return any(is_kind(record) for is_kind in _KINDS)


@contextmanager
def _refusing_other_shapes(name: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        lacks = f": it lacks {str(error)[:40]}" if isinstance(error, KeyError) else ""
        raise UserError(f"{name} begins as a tool's log, but is not whole{lacks}.") from error
