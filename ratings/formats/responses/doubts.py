"""Where a guess at a column would change what raters read, the researcher is asked."""

import re
from collections.abc import Iterator, Mapping, Sequence

from benchmark.core.wording import listed
from ratings.formats.responses import cell_signs as signs
from ratings.formats.responses.chats import is_chat
from ratings.formats.responses.clues import (
    CHOICE_WORDS,
    NOT_OF_THE_CASE,
    PROMPT_WORDS,
    Doubt,
    is_named_with,
    rows_of,
    spare_columns,
    systems_in,
    words_of,
)
from ratings.formats.responses.files import ResponseFile
from ratings.formats.responses.layout import Layout
from ratings.formats.responses.logs.tabling import UNSHARED_PROMPT
from ratings.formats.responses.rivals import rival_response
from ratings.formats.spellings import LONE_PROMPTS

_SYSTEM_WORDS = {"generator", "llm", "engine", "chatbot", "provider", "checkpoint"}
_MOST_ASKED = 8
_QUESTIONS = {"instruction", "instructions", "conversation", "prompt", "question", "query", "input"}
_ENVELOPE_START = re.compile(r"[\[{]|[A-Z]\w{2,40}\(\w+=")
_ENVELOPE = re.compile(
    r"\b(?:(?:finish|stop|done)_?reason|(?:prompt|input|output)_tokens|system_fingerprint)"
    r"""["']?\s?[:=]|["']choices["']: ?\[\s*+\{[^{}]{0,200}?["']message["']""",
    re.IGNORECASE,
)
_MODEL_FIELD = re.compile(
    r"""["']model(?:_?(?:name|id|version))?["']\s?:\s?([^,}]{0,80})""", re.IGNORECASE
)


def find_doubt(
    file: ResponseFile, layout: Layout, paths: Mapping[str, list[str]], *, differs: bool
) -> Doubt | None:
    """`paths` are the nested fields that could be columns, with a few of their cells.

    `differs` is whether the systems differ in their responses, which are then no right answers.
    """
    spare = spare_columns(file, layout)
    return (
        _no_response(file, layout)
        or _raw_reply(file, layout)
        or rival_response(file, layout, spare, differs=differs)
        or _missed_system(file, layout, spare)
        or _unshared_prompt(file, layout)
        or _missed_prompt(file, layout, spare, paths)
        or _case_to_read(file, layout)
    )


def _no_response(file: ResponseFile, layout: Layout) -> Doubt | None:
    if layout.responses:
        return None
    found = ", ".join(repr(header[:40]) for header in file.headers[:12] if header)
    return Doubt(
        f"{file.name} has no 'response' column. Its columns are {found}. "
        "Give the role 'response' to the one with the text to rate."
    )


def _raw_reply(file: ResponseFile, layout: Layout) -> Doubt | None:
    for column in (each.column for each in layout.responses):
        may_name_a_model = column not in layout.chosen and _has_models_names(file, layout, column)
        for (number, _), cell in zip(file.rows, file.cells(column), strict=True):
            if not _ENVELOPE_START.match(cell):
                continue
            if _ENVELOPE.search(cell) and not is_chat(cell):
                return Doubt(
                    f"{file.name}, row {number}: {layout.headers[column]!r} holds a provider's "
                    "whole reply, which would tell raters the model. Give the role 'response' to "
                    "the field with the text alone.",
                    [column],
                )
            if may_name_a_model and _MODEL_FIELD.search(cell) and not is_chat(cell):
                return Doubt(
                    f"{file.name}, row {number}: {layout.headers[column]!r} holds JSON that names "
                    "a model. Give the role 'response' to the field with the text alone, or to "
                    "this column if raters should read all of it.",
                    [column],
                )
    return None


def _has_models_names(file: ResponseFile, layout: Layout, column: str) -> bool:
    """A `model` that changes from case to case, as a car's would, is part of the answer."""
    cells = filter(_ENVELOPE_START.match, file.cells(column))
    names = [found[1].lower() for found in map(_MODEL_FIELD.search, cells) if found]
    most = max(len(set(systems_in(file, layout))), len(names) // 4)
    return len(set(names)) <= most or any(map(signs.brands_in, set(names)))


def _missed_system(file: ResponseFile, layout: Layout, spare: Sequence[str]) -> Doubt | None:
    if file.kind or len(layout.responses) > 1 or layout.responses[0].system_column:
        return None
    for column in spare:
        cells, own = file.cells(column), words_of(column) - {"name", "id", "used"}
        if len(set(cells)) == 1:
            continue
        is_named = bool(own) and own <= _SYSTEM_WORDS and signs.are_names(cells)
        if is_named or (not own & {"judge", "grader"} and signs.are_model_names(cells)):
            return Doubt(
                f"{file.name}: does {layout.headers[column]!r} say who wrote the response? Give "
                "it the role 'system', or 'unused'.",
                [column],
            )
    return None


def _unshared_prompt(file: ResponseFile, layout: Layout) -> Doubt | None:
    if layout.prompts or not file.kind or UNSHARED_PROMPT not in file.columns:
        return None
    return Doubt(
        f"{file.name}: what was sent differs between systems, or is in a model's own chat "
        "template, and would give the model away. Give the role 'prompt' to the fields that "
        "raters should read.",
    )


def _missed_prompt(
    file: ResponseFile, layout: Layout, spare: Sequence[str], paths: Mapping[str, list[str]]
) -> Doubt | None:
    if any(each in layout.chosen for each in layout.prompts):
        return None
    missed = []
    if _QUESTIONS.isdisjoint(layout.prompts):
        missed += [each for each in spare if each in LONE_PROMPTS]
    if not layout.prompts:
        holders = tuple(f"{layout.headers[each]}." for each in spare)
        inner = [path for path in paths if path.startswith(holders)]
        missed += [each for each in [*spare, *inner] if is_named_with(each, PROMPT_WORDS)]
        missed += [each for each in spare if _reads_like_prompts(file.cells(each))]
    missed = missed[:1]
    if not file.kind:
        missed += _unshown_parts_of_cases(file, layout, spare)
    if not (missed := list(dict.fromkeys(missed))[:_MOST_ASKED]):
        return None
    headers = listed([repr(layout.headers.get(each, each)) for each in missed], _MOST_ASKED)
    return Doubt(
        f"{file.name}: should raters read {headers} before the response? Give "
        f"{'it' if len(missed) == 1 else 'each'} the role 'prompt', or 'unused'.",
        missed,
    )


def _unshown_parts_of_cases(
    file: ResponseFile, layout: Layout, spare: Sequence[str]
) -> Iterator[str]:
    """Columns that are alike for all systems, and hold what the prompts lack."""
    prompts, systems = rows_of(file, [*layout.prompts, *layout.images]), systems_in(file, layout)
    askings = list(zip(prompts, systems, strict=True))
    has_letters = {"a", "b", "c"} <= set(spare)
    for column in spare:
        cells, own = file.cells(column), words_of(column)
        if own & NOT_OF_THE_CASE and own.isdisjoint(CHOICE_WORDS):
            continue
        if not _is_alike_for_systems(cells, systems):
            continue
        is_a_text = signs.is_prose(cells) or (column in ("source", "src") and signs.is_text(cells))
        if (has_letters and column in set("abcde")) or is_named_with(column, CHOICE_WORDS):
            is_needed = True
        elif not layout.prompts:
            is_needed = signs.is_prose(cells) and len(set(cells)) > 1
        elif is_a_text and 2 * len(signs.varies_within(askings, cells)) > len(set(askings)):
            is_needed = True  # one instruction, such as "Translate this", serves several cases
        elif _QUESTIONS.isdisjoint(layout.prompts) and signs.is_text(cells):
            is_needed = is_named_with(column, PROMPT_WORDS) or signs.are_questions(cells)
        else:
            is_needed = False
        if (is_needed or signs.are_lettered_choices(cells)) and not _is_shown(cells, prompts):
            yield column


def _is_alike_for_systems(cells: Sequence[str], systems: Sequence[str]) -> bool:
    return len(set(systems)) == 1 or 2 * len(signs.varies_within(cells, systems)) > len(set(cells))


def _is_shown(cells: Sequence[str], prompts: Sequence[tuple[str, ...]]) -> bool:
    return all(
        words_of(cell) <= words_of(" ".join(prompt))
        for cell, prompt in set(zip(cells, prompts, strict=True))
    )


def _case_to_read(file: ResponseFile, layout: Layout) -> Doubt | None:
    """A column called "Case" may hold the case itself. Beside a prompt, a few words are a title."""
    column = layout.single["cluster"]
    if not column or column in layout.chosen or file.kind:
        return None
    cells = file.cells(column)
    is_prose = signs.is_prose(cells, words=6 if layout.prompts else 4) or signs.are_questions(cells)
    if not is_prose or _is_shown(cells, rows_of(file, layout.prompts)):
        return None
    return Doubt(
        f"{file.name}: should raters read {layout.headers[column]!r} before the response? Give it "
        "the role 'prompt', or 'cluster' if it only names the case.",
        [column],
    )


def _reads_like_prompts(cells: Sequence[str]) -> bool:
    """Every row has a sentence, and they are questions or are shared by a few rows each."""
    distinct = set(cells)
    if not all(cell.count(" ") >= 2 or cell.endswith(("?", "？")) for cell in distinct):
        return False
    are_questions = all(cell.endswith(("?", "？")) for cell in distinct)
    return are_questions or 1 < len(distinct) <= len(cells) / 2
