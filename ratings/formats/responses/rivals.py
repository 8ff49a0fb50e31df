"""Where the text to rate may be in another column, beside the right answer, we ask."""

import re
from collections.abc import Hashable, Sequence

from ratings.formats.responses import cell_signs as signs
from ratings.formats.responses.clues import (
    CHOICE_WORDS,
    NOT_OF_THE_CASE,
    PROMPT_WORDS,
    RESPONSE_WORDS,
    Doubt,
    cases_in,
    is_named_with,
    spare_columns,
    systems_in,
    words_of,
)
from ratings.formats.responses.files import ResponseFile
from ratings.formats.responses.layout import Layout

# Datasets keep their right answers, or their sources, under these names too.
UNSURE_RESPONSES = ("output", "answer", "summary", "text")
# Beside a predicted label, these may hold the worked solution, or the text that was classified.
_MAY_BE_GIVEN = ("answer", "text")
_MADE_BY_A_MODEL = {"generated", "generation", "predicted", "prediction", "completion", "model"}
_AUTHOR_WORDS = {"llm", "assistant", "ai", "bot", "result", "candidate", "hypothesis"}
_SOURCES = {"evidence", "background", "title", "hint", "solution", "support", "description"}
_ABOUT_A_RESPONSE = re.compile(r"^(?:judge|grader)_|_(?:at|by|status|file|path|config|key)$")


def responses_differ(files: Sequence[ResponseFile], layouts: Sequence[Layout]) -> bool:
    """Whether most cases that have several systems have several responses."""
    read = list(zip(files, layouts, strict=True))
    if any(len(layout.responses) != 1 for layout in layouts):
        return False
    cases, compared = _cases_and_those_compared(read)
    texts = [cell for file, layout in read for cell in file.cells(layout.responses[0].column)]
    return 0 < len(compared) <= 2 * len(compared & signs.varies_within(cases, texts))


def same_for_all_systems(files: Sequence[ResponseFile], layouts: Sequence[Layout]) -> Doubt | None:
    """A response that the systems share, beside a text that they do not, is the right answer."""
    read = list(zip(files, layouts, strict=True))
    if not all(_is_response_guessed(file, layout) for file, layout in read):
        return None
    cases, compared = _cases_and_those_compared(read)
    if not compared:
        return None
    spare = [set(spare_columns(file, layout)) for file, layout in read]
    shared = (column for column in files[0].columns if all(column in own for own in spare))
    others = {each: [cell for file in files for cell in file.cells(each)] for each in shared}
    rivals = [
        column
        for column, cells in others.items()
        if signs.is_text(cells) and compared & signs.varies_within(cases, cells)
    ]
    if not rivals:
        return None
    longest = max(rivals, key=lambda each: sum(map(signs.words_in, others[each])))
    return _which_is_rated(files[0], layouts[0], longest)


def _cases_and_those_compared(
    read: Sequence[tuple[ResponseFile, Layout]],
) -> tuple[list[tuple[str, ...]], set[Hashable]]:
    """Each row's case, over all files, and the cases that several systems answered."""
    cases = [case for file, layout in read for case in cases_in(file, layout)]
    systems = [system for file, layout in read for system in systems_in(file, layout)]
    return cases, signs.varies_within(cases, systems)


def _is_response_guessed(file: ResponseFile, layout: Layout) -> bool:
    columns = [each.column for each in layout.responses]
    return len(columns) == 1 and columns[0] not in layout.chosen and not file.kind


def rival_response(
    file: ResponseFile, layout: Layout, spare: Sequence[str], *, differs: bool
) -> Doubt | None:
    column = layout.responses[0].column
    if column in layout.chosen:
        return None
    others = [e for e in spare if e not in UNSURE_RESPONSES and not _ABOUT_A_RESPONSE.search(e)]
    rivals = []
    if column in UNSURE_RESPONSES:
        rivals += [e for e in others if is_named_with(e, RESPONSE_WORDS | signs.brands_in(e))]
    if _is_response_guessed(file, layout) and not differs:
        named = [each for each in others if _is_named_as_a_models_text(each, beside=column)]
        if column == "answer" and not signs.is_prose(file.cells(column)):
            named += [each for each in others if _is_unknown_prose(file, each)]
        rivals += [each for each in named if _has_a_text_for_each_row(file.cells(each))]
    for rival in rivals:
        if not _is_beside_the_response(file, layout, rival, differs=differs):
            return _which_is_rated(file, layout, rival)
    return None


def _is_beside_the_response(
    file: ResponseFile, layout: Layout, other: str, *, differs: bool
) -> bool:
    """Whether a column such as `prediction` only holds a label, or the right answer."""
    column = layout.responses[0].column
    own, cells = file.cells(column), file.cells(other)
    if not differs:
        return column not in _MAY_BE_GIVEN and signs.is_prose(own) and not signs.is_prose(cells)
    if len(set(systems_in(file, layout))) > 1 and not signs.varies_within(
        cases_in(file, layout), cells
    ):
        return True
    return sum(map(signs.words_in, cells)) <= sum(map(signs.words_in, own))


def _is_unknown_prose(file: ResponseFile, column: str) -> bool:
    is_known = words_of(column) & {*NOT_OF_THE_CASE, *PROMPT_WORDS, *CHOICE_WORDS, *_SOURCES}
    cells = file.cells(column)
    return not is_known and signs.is_prose(cells, words=6) and not signs.are_questions(cells)


def _is_named_as_a_models_text(column: str, *, beside: str) -> bool:
    if beside in UNSURE_RESPONSES and is_named_with(column, _AUTHOR_WORDS):
        return True
    return is_named_with(column, RESPONSE_WORDS) and is_named_with(column, _MADE_BY_A_MODEL)


def _has_a_text_for_each_row(cells: Sequence[str]) -> bool:
    return signs.is_text(cells) and 2 * len(set(cells)) > len(cells)


def _which_is_rated(file: ResponseFile, layout: Layout, rival: str) -> Doubt:
    column = layout.responses[0].column
    return Doubt(
        f"{file.name}: is the text to rate in {layout.headers[column]!r} or in "
        f"{layout.headers[rival]!r}? Give one of them the role 'response'.",
        [column, rival],
    )
