"""Names that would silently make one item, rater or question into two, or a summary into one."""

from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from benchmark.core.tables.header import column_key
from benchmark.core.tables.names import is_a_counted_name, name_key
from ratings.formats.scores.melting import NAMING
from ratings.formats.scores.names import SUMMARIES

_IDS = ("item", "cluster")
_MOST_COMPARED, _SHORTEST_WORD, _LONGEST_WORD, _ALIKE = 200, 5, 40, 0.85
_FOOTER_ROWS = 3


class OddName(NamedTuple):
    """The rows that have it, and a question about it that the mapping's `field` answers."""

    rows: pd.Series
    question: str
    field: str
    hint: str


def odd_names(rows: pd.DataFrame, settled: Collection[str]) -> Iterator[OddName]:
    """`settled` are the names that the mapping has spoken of."""
    yield from _twins(rows, settled)
    yield from _misspelt_questions(rows, settled)
    yield from _summaries(rows, settled)


def _one_or_two(rows: pd.Series, noun: str, name: str, other: str) -> OddName:
    # A terminal or a page shows two spaces as one.
    unseen = ", but for its spaces," if name.split() == other.split() else ""
    name, other = name[:80], other[:80]
    return OddName(
        rows,
        f"is the {noun} {name!r}{unseen} the same as {other!r}? Say that it stands for the "
        "other, or for itself.",
        "values",
        f"Use --value {name + '=' + other!r} or --value {name + '=' + name!r}.",
    )


def _twins(rows: pd.DataFrame, settled: Collection[str]) -> Iterator[OddName]:
    has_capitals = _are_told_apart_by_capitals(rows)
    seen: dict[tuple[str, str], str] = {}
    for column in (*NAMING, "opponent"):
        noun = "system" if column == "opponent" else column
        for name in rows[column].unique():
            key = name_key(name, keep_capitals=has_capitals and column in _IDS)
            first = seen.setdefault((noun, key if column in _IDS else key.rstrip(".")), name)
            if first != name and name not in settled and first not in settled:
                yield _one_or_two(rows[column] == name, noun, name, first)


def _are_told_apart_by_capitals(long: pd.DataFrame) -> bool:
    """As random ids such as `aB` and `Ab` are, if of most such items one rater scored both."""
    keys = {name: name_key(name) for name in long["item"].unique()}
    uses = Counter(keys.values())
    twins = {key for key, count in uses.items() if count > 1 and not is_a_counted_name(key)}
    rows = long[long["item"].isin([name for name, key in keys.items() if key in twins])]
    scored = rows[["item", "rater", "criterion", "system", "occasion"]].drop_duplicates()
    merged = scored.assign(item=scored["item"].map(keys))
    return 2 * len(set(merged["item"][merged.duplicated()])) > len(twins)


def _misspelt_questions(rows: pd.DataFrame, settled: Collection[str]) -> Iterator[OddName]:
    """`acuracy` is `accuracy` if no rater answered both about one item."""
    questions = rows["criterion"]
    for usual, odd in combinations(questions.value_counts().index[:_MOST_COMPARED], 2):
        if odd not in settled and usual not in settled and _differ_by_a_slip(usual, odd):
            answers = rows.loc[questions.isin([usual, odd]), ["item", "rater", "criterion"]]
            if (
                answers["criterion"].nunique() > 1
                and not answers.drop_duplicates().duplicated(["item", "rater"]).any()
            ):
                yield _one_or_two(questions == odd, "criterion", odd, usual)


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


def _summaries(rows: pd.DataFrame, settled: Collection[str]) -> Iterator[OddName]:
    """A row of means under the table is no item and no rater."""
    rated = rows[["rater", "item"]].drop_duplicates()
    last = rated.groupby("rater", observed=True).tail(_FOOTER_ROWS)["item"].unique()
    unmarked = rows["rater"][rows["rater_kind"] == ""].unique()
    # Max is a person's name too.
    for column, names in (("item", last), ("rater", set(unmarked) - {"Max", "max", "Min", "min"})):
        for name in names:
            words = column_key(name[:60]).split("_")
            if words[-1] in SUMMARIES and len(words) < 3 and name not in settled and len(rated) > 1:
                yield OddName(
                    rows[column] == name,
                    f"is {name!r} really one more {column}? If it sums up the others, leave "
                    "its rows out. If not, say that it stands for itself.",
                    "where",
                    f"Use --where 'COLUMN!={name}' or --value {name + '=' + name!r}.",
                )
