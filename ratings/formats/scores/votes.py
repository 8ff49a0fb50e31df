"""Tables of votes, brought to rows of scores.

Which response a row calls `a` is arbitrary. So each vote is turned towards the system whose name
comes first: its score is above 0 where that one won, and its side is where that one was shown.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmark.core.errors import UserError
from benchmark.core.jackknife import Floats
from benchmark.core.rubric.answers import says_not_applicable
from benchmark.core.scales import PREFERENCE, VOTES, VOTES_WITH_STRENGTH, plain_number
from benchmark.core.tables.cells import is_missing, parse_number
from benchmark.core.tables.header import column_key
from ratings.formats.scores.cells import refuse
from ratings.formats.spellings import IN_VOTE_TABLES, LEFT, ONE_HOT, ORDERS, RIGHT, SIDES, WINNERS

Texts = NDArray[np.object_]
_READ = (*IN_VOTE_TABLES, "order", *ONE_HOT)
_PLACES = {"left", "right", "first", "second"}
_TRUTH_VALUES = {"true": 1, "false": 0, "": 0}


def with_votes_as_scores(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns are named by their roles. A study's export may hold scores beside its votes."""
    outcomes = [each for each in ("winner", *ONE_HOT) if each in frame]
    if not outcomes:
        return frame
    is_vote = (frame[outcomes] != "").any(axis="columns").to_numpy() | ("score" not in frame)
    if not is_vote.any():
        return frame
    changed = {}
    for name, texts in _as_scores(frame[is_vote]).items():
        changed[name] = _texts(frame, name).copy()
        changed[name][is_vote] = texts
    return frame.assign(**changed)


def _texts(rows: pd.DataFrame, column: str) -> Texts:
    return np.asarray(rows[column], object) if column in rows else np.full(len(rows), "", object)


def _as_scores(votes: pd.DataFrame) -> dict[str, Texts]:
    cells = {name: _texts(votes, name) for name in _READ}
    a, b = cells["system_a"], cells["system_b"]
    refuse(votes, (a == "") != (b == ""), "only one of the two systems is named.")
    first, second, towards_first = np.minimum(a, b), np.maximum(a, b), np.where(a > b, -1, 1)
    item, strength = _items(votes, cells, first, second), _strengths(votes)
    shown = _read_rows(votes, _read_side, cells["side"], cells["order"], cells["winner"])
    side = np.where((shown == LEFT) == (towards_first > 0), "left", "right").astype(object)
    if "side" in votes:  # a study's export gives that of each person's vote, unless it was imported
        is_exported = (cells["question_scale"] != "") & (cells["rater_kind"] == "human")
        side[is_exported & (cells["side"] == "")] = ""
    codes, numbers = pd.factorize(_winners(votes, cells) * strength * towards_first)
    scores = np.array([*(str(plain_number(each)) for each in numbers), ""], object)[codes]
    scale = VOTES_WITH_STRENGTH if (strength > 1).any() else VOTES
    return {
        "item": item,
        "cluster": _or_else(cells["cluster"], item),
        "system": first,
        "opponent": second,
        "criterion": _or_else(cells["criterion"], PREFERENCE),
        "score": _or_else(scores, cells["winner"]),
        "side": side,
        "question_scale": _or_else(cells["question_scale"], str(scale)),
    }


def _items(votes: pd.DataFrame, cells: dict[str, Texts], first: Texts, second: Texts) -> Texts:
    """With no `item`, a comparison is its case, its turn and its two systems."""
    refuse(
        votes,
        (cells["item"] == "") & (cells["cluster"] == ""),
        "the vote has no item and no case. Give a column such as 'question_id' the role "
        "'cluster', or '@row' the role 'item'.",
    )
    turn = np.where(cells["turn"] == "", "", ", turn " + cells["turn"])
    systems = np.where(first == "", "", ": " + first + " v " + second)
    return _or_else(cells["item"], cells["cluster"] + turn + systems)


def _strengths(votes: pd.DataFrame) -> Floats:
    codes, texts = pd.factorize(_texts(votes, "strength"))
    numbers: Floats = np.array([parse_number(text or "1") for text in texts], float)[codes]
    refuse(votes, ~((numbers >= 0) & (numbers <= 2)), "the strength is {strength!r}, not 1 or 2.")
    return numbers


def _winners(votes: pd.DataFrame, cells: dict[str, Texts]) -> Floats:
    """1 for the system in column a, -1 for the other, 0 for a tie, and NaN for no vote."""
    if "winner" not in votes:
        return _read_rows(votes, _read_one_hot, *(cells[each] for each in ONE_HOT))
    said = cells["winner"]
    named = (said == cells["system_a"]).astype(int) - (said == cells["system_b"])
    return _read_rows(votes, _read_winner, said, named, "question_scale" in votes)


def _read_rows(votes: pd.DataFrame, read: Callable[..., int | None], *columns: Any) -> Floats:
    """Rows that are alike in these columns are read once."""
    table, values = pd.DataFrame(dict(enumerate(columns))), []
    for at, *cells in table.drop_duplicates().itertuples():
        try:
            values.append(read(*cells))
        except UserError as error:
            where = f"{votes['place'].iloc[0]}, row {votes.index[at]}"
            raise UserError(f"{where}: {error}", field=error.field, hint=error.hint) from None
    found: Floats = np.array(values, float)[table.groupby(list(table), sort=False).ngroup()]
    return found


def _read_winner(said: str, by_name: int, is_exported: bool) -> int | None:
    """`by_name` is what it means as a system's name, or 0. In a study's export it is a column."""
    by_word = WINNERS.get(column_key(said))
    if said and by_name and not (is_exported and by_word is not None):
        if by_word not in (None, by_name):
            words = "left, right" if column_key(said).startswith("model") else "model_a, model_b"
            raise UserError(
                f"the winner {said[:60]!r} could mean a column or a system. Write {words} or tie."
            )
        return by_name
    if by_word is None and not (is_missing(said) or says_not_applicable(said)):
        raise UserError(
            f"the winner is {said[:60]!r}, not a, b, tie or one of the two systems. Say what "
            "it stands for.",
            field="values",
            hint="Use --value OLD=NEW, such as --value 1=a.",
        )
    return by_word


def _read_one_hot(*cells: str) -> int:
    marks = [_TRUTH_VALUES.get(cell.casefold(), parse_number(cell)) for cell in cells]
    if (marks.count(1), marks.count(0)) != (1, 2):
        raise UserError(f"one of {', '.join(ONE_HOT)} must be 1, and the others 0.")
    return list(ONE_HOT.values())[marks.index(1)]


def _read_side(side: str, order: str, winner: str) -> int:
    """Where the response in column a was shown: first, unless `side` or `order` says otherwise."""
    by_side, by_order = SIDES.get(column_key(side)), ORDERS.get(column_key(order))
    if by_side is None and column_key(side):
        raise UserError(f"the side is {side[:60]!r}, but must be left or right.")
    if by_side and by_order and by_side != by_order:
        raise UserError(f"the side {side!r} and the order {order!r} contradict each other.")
    if RIGHT in (by_side, by_order) and column_key(winner) in _PLACES:
        raise UserError(
            f"column a was shown second, so the winner {winner!r} could mean either. Write a or b."
        )
    return by_side or by_order or LEFT


def _or_else(texts: Texts, default: Texts | str) -> Texts:
    return np.where(texts == "", default, texts)
