"""What the cells of a column say that it holds."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmark.core.rubric.answers import says_not_applicable
from benchmark.core.tables import column_key, parse_number
from benchmark.core.tables.names import name_key
from ratings.formats.scores.declared import DeclaredScales
from ratings.formats.scores.headers import is_a_remark, words_of
from ratings.formats.scores.sheets import RatingSheet

_LEVELS = (
    "poor|bad|fair|good|excellent|neutral|agree|disagree|ok|okay|great|fine|average|decent|weak"
    "|strong|terrible|awful|mediocre|meh|perfect|outstanding|(?:un)?acceptable|(?:un)?satisfactory"
    "|(?:in)?adequate"
)
_AMOUNT = re.compile(r"\d[\d.,]*+[- ]?([^\W\d]+)")
_LIKE_A_SCORE = re.compile(
    r"[1-9]\d?\s?(?:/|of|out of|or|-)\s?\d{1,3}|~?\d[?!*+-]*|[★☆⭐*]+|one|two|three|four|five"
    r"|\D+(?:\s[-–—]|[:=])\s?\d{1,2}"
    rf"|(?:very |strongly |somewhat |not |quite |pretty )?(?:{_LEVELS})(?:\W{{0,3}}\d\W?|[.!?])?"
)


def holds_scores(sheet: RatingSheet, header: str, scales: DeclaredScales) -> bool:
    """Some may be off the scale. Remarks such as "2 errors" do not make a column one of scores."""
    said = [text for text in sheet.said_in(header) if not says_not_applicable(text)]
    read = [text for text in said if scales.reads(text)]
    if is_a_remark(header):
        plain = [text for text in read if _is_plain(text, scales)]
        return 2 * len(plain) > len(said)
    return 2 * len(read) > len(said) or any(_is_plain(text, scales) for text in read)


def _is_plain(text: str, scales: DeclaredScales) -> bool:
    """A number or a label, with nothing added."""
    return parse_number(text) is not None or not any(map(str.isdigit, text))


def holds_amounts(sheet: RatingSheet, header: str) -> bool:
    """Such as "1B" and "3B", or "1 week" and "2 weeks". Levels would each have their own word."""
    amounts = [_AMOUNT.fullmatch(text[:40]) for text in sheet.said_in(header)]
    units = {each[1].casefold().rstrip("s") if each else None for each in amounts}
    return len(amounts) > 1 and len(units) == 1 and None not in units


def is_on_the_scale(sheet: RatingSheet, header: str, scales: DeclaredScales) -> bool:
    said = sheet.said_in(header)
    return bool(said) and all(scales.holds(text) or says_not_applicable(text) for text in said)


def is_mostly_on_the_scale(sheet: RatingSheet, header: str, scales: DeclaredScales) -> bool:
    """A stray cell, such as "?", does not make a column of scores something else."""
    said, cells = sheet.said_in(header), sheet.cells[header]
    held = [text for text in said if scales.holds(text) or says_not_applicable(text)]
    if held == ["1"] and set(said) == {"0", "1"}:  # a flag
        return False
    return bool(held) and bool(2 * cells.isin(held).sum() >= cells.isin(said).sum())


def looks_like_scores(sheet: RatingSheet, header: str) -> bool:
    """Whether cells that no scale reads are such as "4/5" or "Good"."""
    said = sheet.said_in(header)
    alike = sum(bool(_LIKE_A_SCORE.fullmatch(text[:40].casefold())) for text in said)
    return 2 * alike > len(said)


def columns_of_levels(sheet: RatingSheet, headers: Sequence[str]) -> list[str]:
    """Such as "tone 1" and "tone 2", which hold only 1 and only 2, and never in one row."""
    by_words: dict[tuple[str, ...], list[str]] = {}
    for header in headers:
        said = sheet.said_in(header)
        if len(said) == 1 and column_key(header).endswith(f"_{name_key(said[0])}"):
            by_words.setdefault(words_of(header), []).append(header)
    for alike in by_words.values():
        filled = np.sum([sheet.cells[header] != "" for header in alike], axis=0)
        if len(alike) > 1 and filled.max() == 1:
            return alike
    return []


def groups_the_systems(sheet: RatingSheet, header: str, item: str, system: str) -> bool:
    """Whether a column, such as the prompt, joins one item of each of several systems."""
    if len(sheet.said_in(header)) < 2:
        return False
    cells = sheet.cells[header]
    groups = [pd.Series(sheet.codes(header))]
    if cells[0] and (cells == "").any() and not is_a_remark(header):  # as if merged
        groups.append(groups[0].mask(cells == "").ffill())
    rows = pd.DataFrame({"item": sheet.codes(item), "system": sheet.codes(system)})
    return any(_joins_systems(rows.assign(group=each).drop_duplicates()) for each in groups)


def _joins_systems(items: pd.DataFrame) -> bool:
    if items.duplicated("item").any() or items.duplicated(["group", "system"]).any():
        return False
    return bool(items.duplicated("group", keep=False).mean() > 0.5)
