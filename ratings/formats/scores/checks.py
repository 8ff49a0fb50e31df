"""The one checker: from a long table of text to scores. It serves analyses and imports."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.scales import PREFERENCE, Scale
from benchmark.core.tables.reading import Reading, if_any, shown_with
from ratings.formats.scores import proposed_raters
from ratings.formats.scores.cells import group_numbers
from ratings.formats.scores.checker import Checker
from ratings.formats.scores.long_table import LongTable
from ratings.formats.scores.plan import Known

MAX_RATERS_OF_A_UNIT, MAX_COMPARISONS = 2_000, 200_000_000


@dataclass(frozen=True)
class CheckedRows:
    """A row for each score, each criterion's scale, and how the table was read.

    Names are categorical text. The other columns are numbers: 0 or NaN where nothing was given.
    A row whose `answer` is not `SCORED` has no score.
    """

    rows: pd.DataFrame
    scales: dict[str, Scale]
    reading: Reading
    weights: dict[str, dict[str, float]]
    """The table's, by the name of their setting."""
    empty_scores: int

    @property
    def notes(self) -> list[str]:
        return list(self.reading.notes)


def check_long(long: LongTable, known: Known) -> CheckedRows:
    """The rows keep their `place` and their `notes`."""
    checker = Checker(long.rows[long.rows["free_text"] == ""].copy(), long.name)
    mapping, notes = long.reading.mapping, []
    with shown_with(long.reading):
        proposed_raters.ask_about_names(long.plans)
        checker.name_the_only_criterion()
        scales = checker.find_scales(known.scales)
        was_wide = any(plan.of_scores for plan in long.plans)
        empty = long.empty_cells + checker.drop_empty_scores(
            scales, known.judges, was_wide=was_wide
        )
        if empty:
            notes.append(f"Empty scores, read as not rated: {empty:,}.")
        checker.check_names()
        votes = [name for name, scale in scales.items() if scale.form == PREFERENCE]
        is_vote = checker.rows["criterion"].isin(votes).to_numpy()
        if not long.is_ours:
            settled = {*mapping.values, *long.chosen_names, *known.raters, *known.items}
            notes += checker.ask_about_names(settled, is_vote)
        checker.read_details(known.judges)
        notes += checker.read_scores(scales)
        checker.check_consistency(is_vote)
        # A study keeps a judge's vote in each order with the response that was shown first.
        copies, repeats = checker.drop_copies(is_vote & (not known.questions), mapping.repeats)
        rows = checker.rows
        proposed_raters.ask_about_scores(long.plans, rows, scales)
        weights = checker.read_weights()
    if copies:
        notes.append(f"Rows that repeat an earlier row, counted once: {copies:,}.")
    if (rows["cluster"] == "").all() and rows["system"].nunique() > 1:
        notes.append(
            "There is no cluster column, so each item counts as a case of its own. If items "
            "answer the same prompt, the intervals are too narrow."
        )
    _check_overlap(rows, long.name)
    later = if_any(repeats, "repeated answer", f", as only the {mapping.repeats} counts")
    reading = _with_counts(long.reading, rows).adding(left_out=later, notes=notes)
    rows = rows.drop(columns=["free_text", "question_scale", "weight"])
    return CheckedRows(rows, scales, reading, weights, empty)


def _with_counts(reading: Reading, rows: pd.DataFrame) -> Reading:
    in_cases = rows.loc[rows["cluster"] != "", ["item", "cluster"]]
    responses = rows["item"].nunique()
    return replace(
        reading,
        cases=in_cases["cluster"].nunique() + responses - in_cases["item"].nunique(),
        responses=responses,
        raters=rows["rater"].nunique(),
        questions=rows["criterion"].nunique(),
    )


def _check_overlap(rows: pd.DataFrame, file: str) -> None:
    """Every two who score one unit are compared with each other."""
    first_scores = rows.loc[rows["occasion"] == 1, ["item", "criterion", "entry"]]
    counts = np.bincount(unit := group_numbers(first_scores, list(first_scores.columns)))
    if counts.max(initial=0) > MAX_RATERS_OF_A_UNIT:
        item = first_scores["item"].iloc[(unit == counts.argmax()).argmax()]
        raise UserError(
            f"{file}: {counts.max():,} raters score the item {item[:60]!r}, and the limit is "
            f"{MAX_RATERS_OF_A_UNIT:,}. Leave that item out, or draw a sample of its raters."
        )
    if (comparisons := int((counts * (counts - 1) // 2).sum())) > MAX_COMPARISONS:
        raise UserError(
            f"{file} holds {comparisons:,} pairs of scores to compare, and the limit is "
            f"{MAX_COMPARISONS:,}. Analyse one question at a time, or a sample of the raters."
        )
