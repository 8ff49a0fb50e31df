"""Scores for a study's responses, by people or by judges, from a table in any layout."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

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
from benchmark.core.tables.reading import shown_with
from benchmark.core.wording import counted, listed
from ratings.formats.scores.cells import all_alike, rewritten, text_of
from ratings.formats.scores.checker import JUDGE, SIMULATED, kind_of_rater
from ratings.formats.scores.checks import check_long
from ratings.formats.scores.declared import DeclaredScales
from ratings.formats.scores.long_table import LongTable, open_ratings, read_long
from ratings.formats.scores.names import Known, names_a_model
from ratings.formats.scores.targets import GivenScore, ScoredTable, StudyTargets, Target
from ratings.formats.spellings import DOES_NOT_APPLY, IN_JUDGE_TABLES, SCORED

_NOBODY = "(no name)"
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
    kind = "people" if by_judges else "judges"
    left_out = [f"{counted(others, 'row')} by {kind}"] * bool(others)
    left_out += [f"{counted(unknown, 'row')} of items that the study lacks"] * bool(unknown)
    reading = replace(long.reading, left_out=(*long.reading.left_out, *left_out))
    is_written = rows["criterion"].isin(
        [key for key, own in study.answers.items() if not own.is_scored]
    )
    checked = check_long(replace(long, rows=rows[~is_written], reading=reading), known)
    with shown_with(reading):
        scores = [*_scores(checked.rows, study), *_written(rows[is_written], study)]
        if not scores:
            raise UserError(
                f"{long.name} holds no {'judge' if by_judges else 'person'}'s scores for this "
                "study's responses."
            )
    return ScoredTable(long.name, scores, others, unknown, checked.empty_scores, checked.reading)


def _known(study: StudyTargets, *, by_judges: bool) -> Known:
    entries = sorted(
        {key for each in study.targets for key in each.questions} - study.answers.keys()
    )
    keys = [*study.answers, *entries]
    return Known(
        DeclaredScales(
            None, {key: own.scale for key, own in study.answers.items() if own.is_scored}
        ),
        items=frozenset(each.key for each in study.targets),
        raters=study.judges,
        questions={column_key(title): key for key, title in study.titles.items()}
        | {column_key(key): key for key in keys},
        needs=[*study.needs, *(frozenset([key]) for key in entries)],
        spellings=IN_JUDGE_TABLES if by_judges else {},
    )


def _refusal(row: Any, problem: str, field: str = "") -> UserError:
    return UserError(f"{row.place}, row {row.Index}: {problem}", field=field)


def _of_one_kind(
    long: LongTable, study: StudyTargets, *, by_judges: bool
) -> tuple[pd.DataFrame, int]:
    """The rows by judges, or by people, and how many rows of the file the others are."""
    rows = long.rows
    if not any(plan.has("rater") for plan in long.plans):
        rows = rows.assign(rater=all_alike(_NOBODY, len(rows)))
    is_unmarked, kinds = (
        rows["rater_kind"] == "",
        rows["rater_kind"].astype(object).map(kind_of_rater),
    )
    is_a_judge = (kinds == JUDGE) | (is_unmarked & (by_judges or rows["rater"].isin(study.judges)))
    is_taken = (is_a_judge == by_judges) | kinds.isna()
    if by_judges:
        rows = rows.assign(
            rater_kind=rewritten(rows["rater_kind"].array, lambda kind: kind or "judge")
        )
    else:
        models = [
            each
            for each in rows["rater"].unique()
            if names_a_model(each) and each not in long.reading.mapping.values
        ]
        for row in rows[kinds == SIMULATED].head(1).itertuples():
            raise _refusal(row, "this rater is simulated, and cannot be imported as a person.")
        for row in rows[is_taken & is_unmarked & rows["rater"].isin(models)].head(1).itertuples():
            raise _refusal(
                row,
                f"is {row.rater[:60]!r} a person? Leave its scores out, or say that the name "
                "stands for itself.",
                "where",
            )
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
        self._spelt = {column_key(title): key for key, title in study.titles.items()}
        self._spelt |= {column_key(key): key for key in study.answers}

    def matched(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, int]:
        """With the study's own names, and how many rows of the file have an unknown item.

        A vote is kept with the response that was shown first.
        """
        found = [
            self._match(row)
            for row in in_step("Finding the responses", self._as_spelt(rows).itertuples())
        ]
        is_known = [each is not None for each in found]
        columns = ["item", "cluster", "criterion", "score"]
        cells = pd.DataFrame(list(filter(None, found)), columns=columns, dtype=object)
        known, blank = rows[is_known], all_alike("", sum(is_known))
        cleared = dict.fromkeys(
            ["system", "opponent", "question_scale", "side", "arm", "position", "length", "weight"],
            blank,
        )
        known = known.assign(
            **{name: text_of(cells[name]) for name in columns},
            **cleared,
            points=all_alike("1", len(known)),
            free_text=blank,
        )
        return known, _rows_among(rows[[not each for each in is_known]])

    def _as_spelt(self, rows: pd.DataFrame) -> pd.DataFrame:
        targets = self._study.targets
        systems = {each.system for each in targets}
        items = {name for each in targets for name in (each.key, each.pair, each.cluster)}
        for column, names in (
            ("item", items),
            ("cluster", items),
            ("system", systems),
            ("opponent", systems),
        ):
            rows = rows.assign(**{column: rewritten(rows[column].array, _speller(names))})
        return rows

    def _match(self, row: Any) -> tuple[str, str, str, str] | None:
        is_a_vote = row.question_scale.startswith(PREFERENCE)
        key, score = self._question(row, is_a_vote=is_a_vote), row.score or row.free_text
        answers = self._study.answers[key]
        if is_a_vote and (pair := self._pair(row)):
            vote, is_turned = parse_number(score), row.side == "right"
            return (
                pair[is_turned].key,
                pair[0].cluster,
                key,
                score if vote is None else str(-vote if is_turned else vote),
            )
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
            what = (
                f"the question {row.criterion[:60]!r}"
                if row.criterion
                else "the score names no question. It"
            )
            raise _refusal(
                row,
                f"{what} must be one of the study's: "
                f"{listed(keys, 12) or 'it has no preference'}. Give its column the role of "
                "one, or say what the name stands for.",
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
