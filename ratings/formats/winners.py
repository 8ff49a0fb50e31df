"""Who won a vote: the one reading, for people's tables and judges' alike."""

from collections.abc import Sequence

from benchmark.core.errors import UserError
from benchmark.core.rubric.answers import says_not_applicable
from benchmark.core.tables.cells import is_missing, parse_number
from benchmark.core.tables.header import column_key
from ratings.formats.spellings import LEFT, RIGHT, SIDES, WINNERS

ONE_HOT = {"winner_model_a": 1, "winner_model_b": -1, "winner_tie": 0}
"""Some of the Arena's files have a column of 0 and 1 for each outcome."""
ORDERS = {**dict.fromkeys(["ab", "a_b"], LEFT), **dict.fromkeys(["ba", "b_a"], RIGHT)}
_PLACES = {"left", "right", "first", "second"}
_TRUTH_VALUES = {"true": 1, "false": 0, "": 0}


def read_winner(said: str, *, names_a: bool, names_b: bool, is_exported: bool) -> int | None:
    """1 for the system in column a, -1 for the other, 0 for a tie, and None for no vote.

    `said` may be the name of either system. In a study's export it is always a column.
    """
    by_word = WINNERS.get(column_key(said))
    if said and names_a != names_b and not (is_exported and by_word is not None):
        by_name = 1 if names_a else -1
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


def read_one_hot(cells: Sequence[str]) -> int:
    """As `read_winner`, from the cells of the columns `ONE_HOT`."""
    marks = [_TRUTH_VALUES.get(cell.casefold(), parse_number(cell)) for cell in cells]
    if (marks.count(1), marks.count(0)) != (1, 2):
        raise UserError(f"one of {', '.join(ONE_HOT)} must be 1, and the others 0.")
    return list(ONE_HOT.values())[marks.index(1)]


def read_side(side: str, order: str, winner: str) -> int:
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
