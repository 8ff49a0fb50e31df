"""Scores for a study's responses, by people or by judges, from a table in any layout."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.progress import in_step
from benchmark.core.rubric.answers import NOT_APPLICABLE, Score
from benchmark.core.scales import PREFERENCE
from benchmark.core.tables.cells import parse_number
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.header import column_key
from benchmark.core.tables.mapping import TableMapping
from benchmark.core.tables.names import name_key
from benchmark.core.tables.reading import if_any, shown_with
from benchmark.core.wording import listed
from ratings.formats.scores.cells import all_alike, refuse, rewritten, text_of
from ratings.formats.scores.checker import kind_of_rater
from ratings.formats.scores.checks import check_long
from ratings.formats.scores.declared import DeclaredScales
from ratings.formats.scores.long_table import LongTable, open_ratings, read_long
from ratings.formats.scores.plan import Known
from ratings.formats.scores.targets import GivenScore, ScoredTable, StudyTargets, Target
from ratings.formats.spellings import (
    DOES_NOT_APPLY,
    IN_JUDGE_TABLES,
    JUDGE,
    SCORED,
    SIMULATED,
    names_a_model,
)

_NOBODY = "(no name)"
_THE_STUDYS_OWN = (
    *("system", "opponent", "question_scale", "side", "arm", "position", "length", "weight"),
    "free_text",
)
_SKIP = "Mend the row, or choose to skip unknown items."


def read_study_scores(
    files: Sequence[NamedSource],
    mapping: TableMapping,
    study: StudyTargets,
    *,
    by_judges: bool,
    skip_unknown: bool,
) -> ScoredTable:
    """Rows by the other kind of rater, as an export has them, are passed over."""
    known = _known(study, by_judges=by_judges)
    long = read_long(open_ratings(files, mapping, list(known.questions)), known)
    with shown_with(long.reading):
        rows, others = _of_one_kind(long, study, by_judges=by_judges)
        rows, unknown = _Matcher(study, skip_unknown).matched(rows)
    left_out = if_any(others, "row", " by people" if by_judges else " by judges")
    left_out += if_any(unknown, "row", " of items that the study lacks")
    reading = long.reading.adding(left_out=left_out)
    is_written = rows["criterion"].isin(
        [k for k, own in study.answers.items() if not own.is_scored]
    )
    checked = check_long(replace(long, rows=rows[~is_written], reading=reading), known)
    with shown_with(reading):
        scores = [*_scores(checked.rows, study), *_written(rows[is_written], study)]
        if not scores:
            whose = "judge's" if by_judges else "person's"
            raise UserError(f"{long.name} holds no {whose} scores for this study's responses.")
    return ScoredTable(long.name, scores, others, unknown, checked.empty_scores, checked.reading)


def _known(study: StudyTargets, *, by_judges: bool) -> Known:
    asked = {key for each in study.targets for key in each.questions}
    entries = sorted(asked - study.answers.keys())
    scales = {key: own.scale for key, own in study.answers.items() if own.is_scored}
    return Known(
        DeclaredScales(None, scales),
        items=frozenset(each.key for each in study.targets),
        raters=study.judges,
        questions=_spellings(study) | {column_key(key): key for key in entries},
        needs=[*study.needs, *(frozenset([key]) for key in entries)],
        spellings=IN_JUDGE_TABLES if by_judges else {},
    )


def _spellings(study: StudyTargets) -> dict[str, str]:
    """Each question's key, by the `column_key` of its title and of itself."""
    by_title = {column_key(title): key for key, title in study.titles.items()}
    return by_title | {column_key(key): key for key in study.answers}


def _refusal(row: Any, problem: str, field: str = "") -> UserError:
    return UserError(f"{row.place}, row {row.Index}: {problem}", field=field)


def _of_one_kind(
    long: LongTable, study: StudyTargets, *, by_judges: bool
) -> tuple[pd.DataFrame, int]:
    """The rows by judges, or by people, and how many rows of the file the others are."""
    rows = long.rows
    if not any(plan.has("rater") for plan in long.plans):
        rows = rows.assign(rater=all_alike(_NOBODY, len(rows)))
    is_unmarked = rows["rater_kind"] == ""
    kinds = rows["rater_kind"].astype(object).map(kind_of_rater)
    is_a_judge = (kinds == JUDGE) | (is_unmarked & (by_judges or rows["rater"].isin(study.judges)))
    is_taken = (is_a_judge == by_judges) | kinds.isna()
    if by_judges:
        rows = rows.assign(rater_kind=rewritten(rows["rater_kind"].array, lambda k: k or "judge"))
    else:
        problem = "this rater is simulated, and cannot be imported as a person."
        refuse(rows, kinds == SIMULATED, problem)
        unsettled = set(rows["rater"].unique()) - long.reading.mapping.values.keys()
        is_a_model = rows["rater"].isin(list(filter(names_a_model, unsettled)))
        question = "is {rater!r} a person? Leave its scores out, or say that the name stands for"
        refuse(rows, is_taken & is_unmarked & is_a_model, f"{question} itself.", "where")
    return rows[is_taken], _rows_among(rows[~is_taken])


def _rows_among(scores: pd.DataFrame) -> int:
    return len(set(zip(scores["place"], scores.index, strict=True)))


class _Matcher:
    """Finds each row's response and question. A name may differ in spaces or capitals."""

    def __init__(self, study: StudyTargets, skip_unknown: bool) -> None:
        self._study, self._skip_unknown = study, skip_unknown
        self._by_key = {each.key: each for each in study.targets}
        self._by_case: dict[object, list[Target]] = defaultdict(list)
        self._pairs: dict[str, list[Target]] = defaultdict(list)
        for target in study.targets:
            self._by_case[target.cluster, target.system].append(target)
            self._pairs[target.pair].append(target)
        self._pairs.pop("", None)
        self._by_match = defaultdict(list)
        for pair in self._pairs.values():
            self._by_match[pair[0].cluster, frozenset(each.system for each in pair)].append(pair)
        self._spelt = _spellings(study)

    def matched(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, int]:
        """With the study's own names, and how many rows of the file have an unknown item.

        A vote is kept with the response that was shown first.
        """
        each_row = in_step("Finding the responses", self._as_spelt(rows).itertuples())
        found = list(map(self._match, each_row))
        is_known = np.array([each is not None for each in found], bool)
        columns = ["item", "cluster", "criterion", "score"]
        cells = pd.DataFrame(list(filter(None, found)), columns=columns, dtype=object)
        changes = dict.fromkeys(_THE_STUDYS_OWN, all_alike("", len(cells)))
        changes |= {name: text_of(cells[name]) for name in columns}
        known = rows[is_known].assign(**changes, points=all_alike("1", len(cells)))
        return known, _rows_among(rows[~is_known])

    def _as_spelt(self, rows: pd.DataFrame) -> pd.DataFrame:
        targets = self._study.targets
        system = _speller({each.system for each in targets})
        item = _speller({name for each in targets for name in (each.key, each.pair, each.cluster)})
        spellers = {"item": item, "cluster": item, "system": system, "opponent": system}
        return rows.assign(**{c: rewritten(rows[c].array, spell) for c, spell in spellers.items()})

    def _match(self, row: Any) -> tuple[str, str, str, str] | None:
        is_a_vote = row.question_scale.startswith(PREFERENCE)
        key, score = self._question(row, is_a_vote=is_a_vote), row.score or row.free_text
        answers = self._study.answers[key]
        if is_a_vote and (pair := self._pair(row)):
            vote, is_turned = parse_number(score), row.side == "right"
            score = score if vote is None else str(-vote if is_turned else vote)
            return pair[is_turned].key, pair[0].cluster, key, score
        if is_a_vote or not (target := self._target(row)):
            return None
        if answers.is_of_the_pair and (read := answers.read_judged(score)) is not None:
            score = str(read)
        return target.key, target.cluster, key, score

    def _question(self, row: Any, *, is_a_vote: bool) -> str:
        keys = [
            key for key, own in self._study.answers.items() if own.is_of_the_pair or not is_a_vote
        ]
        key = row.criterion if row.criterion in keys else self._spelt.get(column_key(row.criterion))
        if key not in keys and len(keys) == 1 and row.criterion in ("", PREFERENCE):
            return keys[0]
        if key is None or key not in keys:
            what = f"the question {row.criterion[:60]!r}"
            raise _refusal(
                row,
                f"{what if row.criterion else 'the score names no question. It'} must be one of "
                f"the study's: {listed(keys, 12) or 'it has no preference'}. Give its column the "
                "role of one, or say what the name stands for.",
                "roles",
            )
        return key

    def _target(self, row: Any) -> Target | None:
        if target := self._by_key.get(row.item):
            if row.system and target.system and row.system != target.system:
                raise _refusal(
                    row,
                    f"the item {target.key!r} is by {target.system!r} in the study, not by "
                    f"{row.system[:80]!r}. If that column names the judge, give it the role "
                    "'rater'.",
                    "roles",
                )
            return target
        matches = self._by_case.get((row.item or row.cluster, row.system), [])
        if len(matches) > 1:
            raise _refusal(row, "several responses have this case and system. Give the 'item'.")
        if matches or self._skip_unknown:
            return next(iter(matches), None)
        wanted = f"{row.item or row.cluster}{f' by {row.system}' if row.system else ''}"
        raise _refusal(
            row,
            f"the study has no item {wanted[:80]!r}; its items are named like "
            f"{self._study.targets[0].key!r}. {_SKIP}",
        )

    def _pair(self, row: Any) -> list[Target] | None:
        """Its responses, with the row's `system` first."""
        named = frozenset([row.system, row.opponent])
        matches = self._by_match.get((row.cluster, named), [])
        if not (pair := self._pairs.get(row.item)) and len(matches) > 1:
            raise _refusal(row, "several pairs have this case and these systems. Give the 'item'.")
        if not (pair := pair or next(iter(matches), None)):
            if self._skip_unknown:
                return None
            raise _refusal(row, f"the study has no such pair. {_SKIP}")
        if named != {""} and named != {each.system for each in pair}:
            raise _refusal(
                row, f"in the study, that pair is of {pair[0].system!r} and {pair[1].system!r}."
            )
        return pair if row.system in ("", pair[0].system) else pair[::-1]


def _speller(names: Collection[str]) -> Callable[[str], str]:
    """Gives the one of `names` that differs from a name only in spaces or capitals, if one does."""
    counts = Counter(map(name_key, names))
    by_key = {name_key(name): name for name in names if counts[name_key(name)] == 1}
    return lambda name: by_key.get(name_key(name), name)


def _scores(checked: pd.DataFrame, study: StudyTargets) -> Iterator[GivenScore]:
    by_key = {each.key: each for each in study.targets}
    for row in checked.itertuples():
        answers = study.answers[row.criterion]
        if row.answer == SCORED:
            yield _given(row, by_key[row.item], answers.score_of(row.score), row.occasion)
        elif row.answer == DOES_NOT_APPLY and answers.may_not_apply:
            yield _given(row, by_key[row.item], NOT_APPLICABLE, row.occasion)


def _written(rows: pd.DataFrame, study: StudyTargets) -> Iterator[GivenScore]:
    by_key = {each.key: each for each in study.targets}
    for row in rows[rows["score"] != ""].itertuples():
        answers = study.answers[row.criterion]
        if (text := answers.read(row.score)) is None:
            raise _refusal(row, answers.refusal)
        yield _given(row, by_key[row.item], text, 2 if parse_number(row.occasion) == 2 else 1)


def _given(row: Any, target: Target, score: Score, occasion: int) -> GivenScore:
    key = f"{row.criterion}.{row.entry}" if row.entry else row.criterion
    if key not in target.questions:
        raise _refusal(row, f"'{key}' is not asked about the item {target.key!r}.")
    rater = "" if row.rater == _NOBODY else row.rater
    return GivenScore(
        rater, target, key, score, occasion, row.notes, f"{row.place}, row {row.Index}"
    )
