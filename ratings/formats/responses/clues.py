"""What the questions about a table of responses start from: its headers' words and its rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ratings.formats.responses.files import ResponseFile
from ratings.formats.responses.layout import Layout
from ratings.formats.spellings import PROMPTS, REFERENCES, RESPONSES

RESPONSE_WORDS = {*RESPONSES, "reply", "pred", "predicted", "generated"} - {"text"}
_REMARK_WORDS = {"note", "notes", "comment", "comments", "reasoning", "rationale", "explanation"}
CHOICE_WORDS = {"choices", "options", "option", "alternatives"}
PROMPT_WORDS = {*PROMPTS, "problem", "messages", "turns", "request"}
_OTHER_WORDS = {
    *(*REFERENCES, "correct", "true", "truth", "ref", "label", "id", "idx", "index", "number"),
    *("type", "kind", "category", "name", "version", "format", "language", "lang", "hash", "url"),
    *("length", "len", "count", "tokens", "words", "chars", "time", "date", "ms", "seconds"),
    *("score", "scores", "rating", "quality", "cost", "difficulty", "source", "start", "end"),
}
NOT_OF_THE_CASE = {*_REMARK_WORDS, *RESPONSE_WORDS, *_OTHER_WORDS} - {"source"}


class Doubt(NamedTuple):
    question: str
    columns: Sequence[str] = ()


def spare_columns(file: ResponseFile, layout: Layout) -> list[str]:
    used = {*layout.roles, *layout.chosen, layout.unshown_reference}
    return [
        column
        for at, column in enumerate(file.columns)
        if column not in used and any(cells[at] for _, cells in file.rows)
    ]


def rows_of(file: ResponseFile, columns: Sequence[str]) -> list[tuple[str, ...]]:
    places = [file.columns.index(each) for each in columns if each]
    return [tuple(cells[at] for at in places) for _, cells in file.rows]


def cases_in(file: ResponseFile, layout: Layout) -> list[tuple[str, ...]]:
    """What tells each row's case. An id does if systems share it, or if nothing else does."""
    telling = [each for each in (layout.single["cluster"], *layout.prompts, *layout.images) if each]
    item = layout.single["item"]
    if item and (not telling or len(set(file.cells(item))) < len(file.rows)):
        telling.append(item)
    return rows_of(file, telling) if telling else [(file.name, str(n)) for n, _ in file.rows]


def systems_in(file: ResponseFile, layout: Layout) -> list[str]:
    column = layout.responses[0].system_column
    return file.cells(column) if column else [file.system] * len(file.rows)


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def is_named_with(column: str, words: set[str]) -> bool:
    own = words_of(column.rpartition(".")[2])
    return bool(own & words) and not own & _OTHER_WORDS
