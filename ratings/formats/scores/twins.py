"""Names that would silently make one item, rater or question into two, or a summary into one.

`settled` are the names that the mapping has spoken of.
"""

from collections import Counter
from collections.abc import Collection
from difflib import SequenceMatcher
from itertools import combinations

import pandas as pd

from benchmark.core.tables.header import column_key
from benchmark.core.tables.names import is_a_counted_name, name_key
from ratings.formats.scores.cells import refuse
from ratings.formats.scores.melting import NAMING
from ratings.formats.spellings import SUMMARIES

_IDS = ("item", "cluster")
_MOST_COMPARED, _SHORTEST_WORD, _LONGEST_WORD, _ALIKE = 200, 5, 40, 0.85
_FOOTER_ROWS = 3


def ask_about_twins(rows: pd.DataFrame, settled: Collection[str]) -> None:
    has_capitals = _are_told_apart_by_capitals(rows)
    seen: dict[tuple[str, str], str] = {}
    for column in (*NAMING, "opponent"):
        noun = "system" if column == "opponent" else column
        for name in rows[column].unique():
            key = name_key(name, keep_capitals=has_capitals and column in _IDS)
            first = seen.setdefault((noun, key if column in _IDS else key.rstrip(".")), name)
            if first != name and name not in settled and first not in settled:
                _ask_if_the_same(rows, rows[column] == name, noun, name, first)


def _ask_if_the_same(rows: pd.DataFrame, own: pd.Series, noun: str, name: str, other: str) -> None:
    # A terminal or a page shows two spaces as one.
    unseen = ", but for its spaces," if name.split() == other.split() else ""
    name, other = name[:80], other[:80]
    question = f"is the {noun} {name!r}{unseen} the same as {other!r}?"
    hint = f"Use --value {name + '=' + other!r} or --value {name + '=' + name!r}."
    problem = "{question} Say that it stands for the other, or for itself."
    refuse(rows, own, problem, "values", hint, question=question)


def _are_told_apart_by_capitals(long: pd.DataFrame) -> bool:
    """As random ids such as `aB` and `Ab` are, if of most such items one rater scored both."""
    keys = {name: name_key(name) for name in long["item"].unique()}
    uses = Counter(keys.values())
    twins = {key for key, count in uses.items() if count > 1 and not is_a_counted_name(key)}
    rows = long[long["item"].isin([name for name, key in keys.items() if key in twins])]
    scored = rows[["item", "rater", "criterion", "system", "occasion"]].drop_duplicates()
    merged = scored.assign(item=scored["item"].map(keys))
    return 2 * len(set(merged["item"][merged.duplicated()])) > len(twins)


def ask_about_slips(rows: pd.DataFrame, settled: Collection[str]) -> None:
    """`acuracy` is `accuracy` if no rater answered both about one item."""
    questions = rows["criterion"]
    for usual, odd in combinations(questions.value_counts().index[:_MOST_COMPARED], 2):
        if odd not in settled and usual not in settled and _differ_by_a_slip(usual, odd):
            answers = rows.loc[questions.isin([usual, odd]), ["item", "rater", "criterion"]]
            has_both = answers.drop_duplicates().duplicated(["item", "rater"]).any()
            if answers["criterion"].nunique() > 1 and not has_both:
                _ask_if_the_same(rows, questions == odd, "criterion", odd, usual)


def _differ_by_a_slip(one: str, other: str) -> bool:
    """Not so for `tone_en` and `tone_es`, nor for `correct` and `incorrect`."""
    words, others = (column_key(name[:200]).split("_") for name in (one, other))
    differing = [(a, b) for a, b in zip(words, others, strict=False) if a != b]
    if len(words) != len(others) or len(differing) != 1:
        return False
    [(a, b)] = differing
    are_words = (a + b).isalpha() and _SHORTEST_WORD <= len(a) <= _LONGEST_WORD
    if not are_words or abs(len(a) - len(b)) > 1 or a[0] != b[:1]:
        return False
    return sorted(a) == sorted(b) or SequenceMatcher(None, a, b).ratio() >= _ALIKE


def ask_about_summaries(rows: pd.DataFrame, settled: Collection[str]) -> None:
    """A row of means under the table is no item and no rater."""
    rated = rows[["rater", "item"]].drop_duplicates()
    last = rated.groupby("rater", observed=True).tail(_FOOTER_ROWS)["item"].unique()
    unmarked = rows["rater"][rows["rater_kind"] == ""].unique()
    question = (
        "is {name!r} really one more {noun}? If it sums up the others, leave its rows out. If not, "
        "say that it stands for itself."
    )
    # Max is a person's name too.
    for noun, names in (("item", last), ("rater", set(unmarked) - {"Max", "max", "Min", "min"})):
        for name in names:
            words = column_key(name[:60]).split("_")
            if words[-1] in SUMMARIES and len(words) < 3 and name not in settled and len(rated) > 1:
                hint = f"Use --where 'COLUMN!={name}' or --value {name + '=' + name!r}."
                refuse(rows, rows[noun] == name, question, "where", hint, name=name, noun=noun)
