"""Tables of votes, brought to rows of scores.

Which response a row calls `a` is arbitrary. So each vote is turned towards the system whose name
comes first: its score is above 0 where that one won, and its side is where that one was shown.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmark.core.errors import UserError
from benchmark.core.scales import PREFERENCE, VOTES, VOTES_WITH_STRENGTH, plain_number
from benchmark.core.tables.cells import parse_number
from ratings.formats.spellings import IN_VOTE_TABLES, LEFT
from ratings.formats.winners import ONE_HOT, read_one_hot, read_side, read_winner

Texts = NDArray[np.object_]
_READ = {*IN_VOTE_TABLES, "order", *ONE_HOT}


def with_votes_as_scores(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns are named by their roles. A study's export may hold scores beside its votes."""
    if not (outcomes := [each for each in ("winner", *ONE_HOT) if each in frame]):
        return frame
    cells = {name: np.asarray(frame[name], object) for name in frame if name in _READ}
    is_vote = np.logical_or.reduce([cells[each] != "" for each in outcomes]) | (
        "score" not in cells
    )
    if not is_vote.any():
        return frame
    votes = _Votes({name: texts[is_vote] for name, texts in cells.items()}, frame[is_vote])
    for name, texts in votes.as_scores().items():
        cells[name] = cells.get(name, np.full(len(frame), "", object)).copy()
        cells[name][is_vote] = texts
    return frame.assign(**cells)


class _Votes:
    def __init__(self, cells: Mapping[str, Texts], rows: pd.DataFrame) -> None:
        self._cells, self._numbers = cells, rows.index
        self._file = rows["place"].iloc[0]
        self._is_exported = "question_scale" in cells

    def __getitem__(self, column: str) -> Texts:
        return self._cells.get(column, np.full(len(self._numbers), "", object))

    def as_scores(self) -> dict[str, Texts]:
        a, b = self["system_a"], self["system_b"]
        self._refuse((a == "") != (b == ""), "only one of the two systems is named.")
        is_turned = a > b
        first, second = np.where(is_turned, b, a), np.where(is_turned, a, b)
        towards_first = np.where(is_turned, -1, 1)
        item = self._items(first, second)
        strength = self._strengths()
        sides = np.where(self._sides() * towards_first > 0, "left", "right")
        scale = VOTES_WITH_STRENGTH if (strength > 1).any() else VOTES
        return {
            "item": item,
            "cluster": _or_else(self["cluster"], item),
            "system": first,
            "opponent": second,
            "criterion": _or_else(self["criterion"], PREFERENCE),
            "score": self._scores(self._winners() * strength * towards_first),
            "side": np.where(self._has_no_side(), "", sides).astype(object),
            "question_scale": _or_else(self["question_scale"], str(scale)),
        }

    def _items(self, first: Texts, second: Texts) -> Texts:
        """With no `item`, a comparison is its case, its turn and its two systems."""
        if "item" in self._cells and (self["item"] != "").all():
            return self["item"]
        self._refuse(
            (self["item"] == "") & (self["cluster"] == ""),
            "the vote has no item and no case. Give a column such as 'question_id' the role "
            "'cluster', or '@row' the role 'item'.",
        )
        turn = np.where(self["turn"] == "", "", ", turn " + self["turn"])
        systems = np.where(first == "", "", ": " + first + " v " + second)
        return _or_else(self["item"], self["cluster"] + turn + systems)

    def _winners(self) -> NDArray[np.float64]:
        """1 for the system in column a, -1 for the other, and NaN where there is no vote."""
        if "winner" not in self._cells:
            return self._read_rows(lambda *cells: read_one_hot(cells), *(self[c] for c in ONE_HOT))

        def read(said: str, names_a: bool, names_b: bool) -> int | None:
            return read_winner(
                said, names_a=names_a, names_b=names_b, is_exported=self._is_exported
            )

        said = self["winner"]
        return self._read_rows(read, said, said == self["system_a"], said == self["system_b"])

    def _read_rows(self, read: Callable[..., int | None], *columns: Any) -> NDArray[np.float64]:
        """Rows that are alike in these columns are read once."""
        table = pd.DataFrame(dict(enumerate(columns)))
        codes = table.groupby(list(table.columns), sort=False).ngroup().to_numpy()
        values = []
        for at, *cells in table.drop_duplicates().itertuples():
            try:
                values.append(read(*cells))
            except UserError as error:
                raise UserError(
                    f"{self._file}, row {self._numbers[at]}: {error}",
                    field=error.field,
                    hint=error.hint,
                ) from None
        return np.asarray(np.array(values, float)[codes])

    def _strengths(self) -> NDArray[np.float64]:
        codes, texts = pd.factorize(self["strength"])
        numbers = np.array([parse_number(text or "1") for text in texts], float)[codes]
        self._refuse(
            ~((numbers >= 0) & (numbers <= 2)), "the strength is {strength!r}, not 1 or 2."
        )
        return np.asarray(numbers)

    def _has_no_side(self) -> NDArray[np.bool_]:
        """A study's export gives the side of every person's vote, unless it was imported."""
        is_exported = (self["question_scale"] != "") & ("side" in self._cells)
        return np.asarray(is_exported & (self["rater_kind"] == "human") & (self["side"] == ""))

    def _sides(self) -> NDArray[np.float64]:
        sides = self._read_rows(read_side, self["side"], self["order"], self["winner"])
        return np.where(sides == LEFT, 1.0, -1.0)

    def _scores(self, votes: NDArray[np.float64]) -> Texts:
        codes, distinct = pd.factorize(votes)
        texts = np.array([*(str(plain_number(vote)) for vote in distinct), ""], object)[codes]
        return np.where(np.isnan(votes), self["winner"], texts)

    def _refuse(self, faulty: NDArray[np.bool_], problem: str) -> None:
        if faulty.any():
            at = faulty.argmax()
            cells = {"strength": self["strength"][at][:60]}
            raise UserError(f"{self._file}, row {self._numbers[at]}: {problem.format_map(cells)}")


def _or_else(texts: Texts, default: Texts | str) -> Texts:
    return np.where(texts == "", default, texts)
