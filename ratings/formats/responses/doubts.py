"""Asking where a proposed role would change what raters read, or tell them a system."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from string import digits
from typing import NoReturn

from benchmark.core.striking.striker import is_brand
from benchmark.core.tables.choosing import headers_meant
from benchmark.core.tables.mapping import TableMapping
from benchmark.core.tables.reading import USE_A_ROLE, UnclearTable
from benchmark.core.wording import quoted, word_count
from ratings.formats.responses.chats import is_chat
from ratings.formats.responses.files import ResponseFile
from ratings.formats.responses.layout import Layout
from ratings.formats.responses.logs.tabling import UNSHARED_PROMPT
from ratings.formats.spellings import LONE_PROMPTS, REFERENCES, RESPONSES, spellings_of

# Datasets keep their right answers, or their sources, under these names too.
_UNSURE_RESPONSES = ("output", "answer", "summary", "text")
_OF_RESPONSES = {*RESPONSES, "reply", "generated", "predicted"} - {"text"}
_CHOICES = {"choices", "options", *"abcde"}
_ASIDES = {*REFERENCES, "notes", *spellings_of("notes")["notes"]}
_NO_RIVALS = {*_UNSURE_RESPONSES, *_ASIDES, *_CHOICES}
_LETTERED_CHOICES = re.compile(r"(?s)\W{0,3}A[.):] ?\S.{0,500}?\WB[.):] ?\S")
_HOLDS_A_PROMPT = re.compile(r'(?s)\{.{0,5000}?"(?:question|prompt)": ')
_ENVELOPE_START = re.compile(r"[\[{]|[A-Z]\w{2,40}\(\w+=")
_ENVELOPE = re.compile(
    r"\b(?:(?:finish|stop|done)_?reason|(?:prompt|input|output)_tokens|system_fingerprint)"
    r"""["']?\s?[:=]|["']choices["']: ?\[\s*+\{[^{}]{0,200}?["']message["']""",
    re.IGNORECASE,
)
_MODEL_FIELD = re.compile(
    r"""["']model(?:_?(?:name|id|version))?["']\s?:\s?([^,}]{0,80})""", re.IGNORECASE
)


def ask_about_columns(
    files: Sequence[ResponseFile], layouts: Sequence[Layout], mapping: TableMapping
) -> None:
    sheets = list(map(_Sheet, files, layouts))
    for sheet in sheets:
        _lost_role(sheet, mapping)
    for sheet in sheets:
        for check in (_no_response, _raw_reply, _rival_response, _missed_system, _missed_prompt):
            check(sheet)
    _same_for_all_systems(sheets)


class _Sheet:
    """`spare` are the columns that are left out, though nobody chose that."""

    def __init__(self, file: ResponseFile, layout: Layout) -> None:
        self.file, self.layout, self.cells = file, layout, file.cells
        used = {*layout.roles, *layout.chosen, layout.unshown_reference}
        self.spare = [c for c in file.headers if c not in used and any(file.cells(c).texts)]
        only = layout.responses[0].column if len(layout.responses) == 1 else ""
        self.proposed = "" if only in layout.chosen or file.sheet.tool else only

    @property
    def systems(self) -> list[str]:
        if column := self.layout.responses[0].system_column:
            return list(self.cells(column))
        return [self.file.system] * len(self.file.sheet.numbers)

    @property
    def cases(self) -> list[tuple[str, ...]]:
        return self.rows([self.layout.single["cluster"], *self.layout.prompts])

    def rows(self, columns: Iterable[str]) -> list[tuple[str, ...]]:
        cells = [self.cells(each) for each in columns if each]
        return list(zip(*cells, strict=True)) or [()] * len(self.file.sheet.numbers)

    def ask(self, question: str, *columns: str) -> NoReturn:
        headers = [self.file.headers[each] for each in columns]
        raise UnclearTable.about(self.file.sheet, question, "roles", USE_A_ROLE, *headers)

    def ask_which_is_rated(self, rival: str) -> NoReturn:
        one, other = (self.file.headers[each] for each in (self.proposed, rival))
        question = f"is the text to rate in {one!r} or in {other!r}?"
        self.ask(f"{question} Give one of them the role 'response'.", self.proposed, rival)


def _words(cells: Sequence[str]) -> float:
    """In the middle one of the distinct cells."""
    return sorted(word_count(each[:2000]) for each in cells)[len(cells) // 2]


def _is_text(cells: Sequence[str]) -> bool:
    """Not numbers, dates or hashes."""
    signs = "".join(cell[:200] for cell in cells[:20])
    return 2 * sum(map(str.isalpha, signs)) >= sum(map(str.isalnum, signs)) > 0


def _has_a_brand(name: str) -> bool:
    words = re.split(r"[\W_]+", name.lower())
    return any(is_brand(word) or is_brand(word.rstrip(digits)) for word in words)


def _varying(groups: Iterable[Hashable], cells: Iterable[Hashable]) -> set[Hashable]:
    """The groups whose rows differ in these cells."""
    found = defaultdict(set)
    for group, cell in zip(groups, cells, strict=True):
        found[group].add(cell)
    return {group for group, own in found.items() if len(own) > 1}


def _lost_role(sheet: _Sheet, mapping: TableMapping) -> None:
    """Without an earlier file's column, raters might get no prompt, or the right answer to rate."""
    if not sheet.layout.responses:
        return
    present = {r for header, r in mapping.roles.items() if headers_meant(header, sheet.file.sheet)}
    lacking = {mapping.roles[each] for each in mapping.inherited} - present
    question = (
        "it lacks the column that held the first table's {0}. Give the role '{0}' to the one that "
        "holds it here."
    )
    if "response" in lacking and sheet.proposed in _UNSURE_RESPONSES:
        sheet.ask(question.format("response"), sheet.proposed)
    if "prompt" in lacking and not sheet.layout.prompts:
        sheet.ask(question.format("prompt"))


def _no_response(sheet: _Sheet) -> None:
    if not sheet.layout.responses:
        sheet.ask(
            "there is no 'response' column. Give that role to the one with the text to rate. Its "
            f"columns are {quoted(list(sheet.file.sheet.columns))}."
        )


def _raw_reply(sheet: _Sheet) -> None:
    way_on = "Give the role 'response' to the field with the text alone"
    for column in (each.column for each in sheet.layout.responses):
        header, cells = sheet.file.headers[column], sheet.cells(column).texts
        objects = [each for each in cells if _ENVELOPE_START.match(each) and not is_chat(each)]
        if any(map(_ENVELOPE.search, objects)):
            problem = "holds a provider's whole reply, which would tell raters the model."
            sheet.ask(f"{header!r} {problem} {way_on}.", column)
        # A `model` that changes from case to case, as a car's would, is part of the answer.
        names = [found[1] for found in map(_MODEL_FIELD.search, objects) if found]
        are_few = 0 < len(set(names)) <= max(len(set(sheet.systems)), len(names) // 4)
        if column not in sheet.layout.chosen and (are_few or any(map(_has_a_brand, names))):
            way_on += ", or to this column if raters should read all of it."
            sheet.ask(f"{header!r} holds JSON that names a model. {way_on}", column)


def _rival_response(sheet: _Sheet) -> None:
    """Beside a model's text, an `answer` may be the right one."""
    if not sheet.proposed:
        return
    own, cases = sheet.cells(sheet.proposed), sheet.cases
    differs = len(set(sheet.systems)) > 1 and any(cases) and _varying(cases, own)
    for column in (each for each in sheet.spare if each not in _NO_RIVALS):
        cells, words = sheet.cells(column), column.split("_")
        is_named_so = words[-1] in _OF_RESPONSES or _has_a_brand(column)
        is_named_so &= words[0] not in ("judge", "grader")
        length, own_length = _words(cells.texts), _words(own.texts)
        if differs:
            is_a_rival = is_named_so and length > max(own_length, 2) and any(_varying(cases, cells))
        elif sheet.proposed in ("answer", "text"):
            is_as_long = not cells.has_repeats and length >= own_length
            is_a_rival = is_named_so or (is_as_long and bool(sheet.layout.prompts))
        else:
            is_a_rival = is_named_so and (length >= 3 or own_length < 3)
        if is_a_rival and _is_text(cells.texts) and words[-1] != "id":
            sheet.ask_which_is_rated(column)


def _same_for_all_systems(sheets: Sequence[_Sheet]) -> None:
    """A response that the systems share, beside a text that they do not, is the right answer."""
    if not all(each.proposed for each in sheets):
        return
    cases = list(chain(*(each.cases for each in sheets)))
    compared = _varying(cases, chain(*(each.systems for each in sheets))) - {()}
    differing = _varying(cases, chain(*(each.cells(each.proposed) for each in sheets)))
    if 2 * len(compared & differing) >= len(compared):
        return
    for column in (c for c in sheets[0].spare if all(c in each.spare for each in sheets)):
        cells = list(chain(*(each.cells(column) for each in sheets)))
        if _is_text(cells) and compared & _varying(cases, cells):
            sheets[0].ask_which_is_rated(column)


def _missed_system(sheet: _Sheet) -> None:
    layout = sheet.layout
    if sheet.file.sheet.tool or len(layout.responses) > 1 or layout.responses[0].system_column:
        return
    for column in (each for each in sheet.spare if not re.search("judge|grader", each)):
        names = sheet.cells(column).texts
        are_models = all(len(each) <= 60 and _has_a_brand(each) for each in names)
        if len(names) > 1 and (are_models or column in ("generator", "llm", "engine", "provider")):
            question = f"does {sheet.file.headers[column]!r} say who wrote the response?"
            sheet.ask(f"{question} Give it the role 'system', or 'unused'.", column)


def _missed_prompt(sheet: _Sheet) -> None:
    layout = sheet.layout
    if not layout.prompts and sheet.file.sheet.tool and UNSHARED_PROMPT in sheet.file.headers:
        sheet.ask(
            "what was sent differs between systems, or is in a model's own chat template, and "
            "would give the model away. Give the role 'prompt' to the fields that raters should "
            "read."
        )
    if sheet.file.sheet.tool or any(each in layout.chosen for each in layout.prompts):
        return
    case = [each for each in [layout.single["cluster"]] if each and each not in layout.chosen]
    if missed := [each for each in (*sheet.spare, *case) if _is_part_of_the_case(sheet, each)][:8]:
        headers = quoted([sheet.file.headers[each] for each in missed])
        way_on = "If so, give it the role 'prompt'. If not, give it another, such as 'unused'."
        sheet.ask(f"should raters read {headers} before the response? {way_on}", *missed)


def _is_part_of_the_case(sheet: _Sheet, column: str) -> bool:
    """Whether it is alike for all systems, and holds what the prompts lack."""
    layout, cells, systems = sheet.layout, sheet.cells(column), sheet.systems
    prompts = sheet.rows([*layout.prompts, *layout.images])
    is_alike = len(set(systems)) == 1 or 2 * len(_varying(cells, systems)) > len(cells.texts)
    is_shown = all(cell in " ".join(own) for cell, own in zip(cells, prompts, strict=True))
    if is_shown or not is_alike or column in _ASIDES:
        return False
    are_choices = column in _CHOICES and (len(column) > 1 or {"a", "b", "c"} <= set(sheet.spare))
    if are_choices or _LETTERED_CHOICES.match(cells[0]):
        return True
    is_named_so = (
        column in LONE_PROMPTS or column.startswith("question_") or _HOLDS_A_PROMPT.match(cells[0])
    )
    if is_named_so and _is_text(cells.texts) and not {"prompt", "question"} & set(layout.prompts):
        return True
    if not layout.prompts or column == layout.single["cluster"]:
        is_asked = all(each.endswith(("?", "？")) for each in cells.texts)
        return is_asked or _words(cells.texts) >= (6 if layout.prompts else 4)
    # One instruction, such as "Translate this", serves several cases.
    askings = list(zip(prompts, systems, strict=True))
    is_a_text = _words(cells.texts) >= 2 or column in ("source", "src")
    return is_a_text and 2 * len(_varying(askings, cells)) > len(set(askings))
