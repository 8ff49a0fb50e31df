"""One name that is spelt two ways, and would silently become two items, raters or questions."""

from collections import Counter
from difflib import SequenceMatcher
from itertools import combinations

import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.tables import column_key
from benchmark.core.tables.names import is_a_counted_name, name_key
from ratings.formats.scores.cells import refuse_near_twins
from ratings.formats.scores.names import NAMING

_IDS = ("item", "cluster")
_MOST_COMPARED, _SHORTEST_WORD, _LONGEST_WORD, _ALIKE = 200, 5, 40, 0.85


def refuse_twins(long: pd.DataFrame, file: str) -> None:
    capitals_count = _are_told_apart_by_capitals(long)
    for column in NAMING:
        refuse_near_twins(
            long[column], file, column, keep_capitals=capitals_count and column in _IDS
        )


def _are_told_apart_by_capitals(long: pd.DataFrame) -> bool:
    """As random ids such as `aB` and `Ab` are, if of most such items one rater scored both."""
    keys = {name: name_key(name) for name in long["item"].unique()}
    uses = Counter(keys.values())
    twins = {key for key, count in uses.items() if count > 1 and not is_a_counted_name(key)}
    rows = long[long["item"].isin([name for name, key in keys.items() if key in twins])]
    scored = rows[["item", "rater", "criterion", "system", "occasion"]].drop_duplicates()
    merged = scored.assign(item=scored["item"].map(keys))
    return 2 * len(set(merged["item"][merged.duplicated()])) > len(twins)


def refuse_misspelt_questions(long: pd.DataFrame, file: str) -> None:
    """`acuracy` is `accuracy` if no rater answered both about one item."""
    questions = long["criterion"]
    for usual, odd in combinations(questions.value_counts().index[:_MOST_COMPARED], 2):
        if not _differ_by_a_slip(usual, odd):
            continue
        answers = long.loc[questions.isin([usual, odd]), ["item", "rater", "criterion"]]
        if not answers.drop_duplicates().duplicated(["item", "rater"]).any():
            raise UserError(
                f"{file}, row {(questions == odd).idxmax()}: is the criterion {odd[:80]!r} a slip "
                f"for {usual[:80]!r}? Nobody answered both about one item. Spell it one way, or "
                "rename one."
            )


def _differ_by_a_slip(one: str, other: str) -> bool:
    """Not so for `tone_en` and `tone_es`, nor for `correct` and `incorrect`."""
    words = [column_key(name[:200]).split("_") for name in (one, other)]
    if len(words[0]) != len(words[1]):
        return False
    differing = [(a, b) for a, b in zip(*words, strict=True) if a != b]
    if len(differing) != 1:
        return False
    [(a, b)] = differing
    are_words = (a + b).isalpha() and _SHORTEST_WORD <= len(a) <= _LONGEST_WORD
    if not are_words or abs(len(a) - len(b)) > 1 or a[0] != b[:1]:
        return False
    return sorted(a) == sorted(b) or SequenceMatcher(None, a, b).ratio() >= _ALIKE
