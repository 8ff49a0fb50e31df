"""The checks of a long table's names and scores. The first fault is raised with its row."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmark.core.errors import UserError
from benchmark.core.jackknife import Floats
from benchmark.core.rubric.answers import NOT_APPLICABLE, says_not_applicable
from benchmark.core.scales import MET_OR_NOT, Scale, parse_scale
from benchmark.core.tables.cells import is_grouped, is_missing, parse_number
from benchmark.core.tables.header import column_key
from benchmark.core.wording import quoted
from ratings.formats.scores import twins
from ratings.formats.scores.cells import all_alike, group_numbers, refuse, rewritten
from ratings.formats.scores.declared import DeclaredScales, no_scale
from ratings.formats.spellings import (
    DOES_NOT_APPLY,
    HUMAN,
    JUDGE,
    SCORED,
    SIDES,
    SIMULATED,
    UNANSWERED,
    may_name_a_model,
    names_a_model,
)

ONLY_CRITERION = "overall"

_KINDS = {
    **dict.fromkeys(["", "human", "person", "expert"], HUMAN),
    **dict.fromkeys(["judge", "llm", "llm_judge", "ai", "model"], JUDGE),
    "simulated": SIMULATED,
}
_KEY = ["item", "criterion", "entry", "rater", "occasion"]
_DAY_AND_MONTH = re.compile(
    r"(?i)\d{1,2}[-. ] ?(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
    r"(?:r?uary|ch|il|e|y|ust|t|(?:t?em|o)ber)?\.?"
)
_USE_VALUES = "Use --missing VALUE or --value OLD=NEW, or --role HEADER=unused."


@dataclass
class Checker:
    rows: pd.DataFrame
    file: str

    def name_the_only_criterion(self) -> None:
        has_a_score = ~self.rows["score"].isin(list(filter(is_missing, self._texts("score"))))
        if (self.rows["criterion"][has_a_score] == "").all():
            self.rows["criterion"] = rewritten(self.rows["criterion"].array, _or_the_only_one)

    def find_scales(self, declared: DeclaredScales) -> dict[str, Scale]:
        """What was declared for a criterion comes first, then what the table says of it."""
        rows = self.rows
        scales: dict[str, Scale] = {}
        self._one_value("criterion", "question_scale", rows["question_scale"] != "")
        stated = rows.loc[rows["question_scale"] != "", ["criterion", "question_scale"]]
        in_table = dict(stated.drop_duplicates().to_numpy())
        checklists = set(rows["criterion"][(rows["entry"] != "") & (rows["points"] != "")].unique())
        for criterion in sorted(set(rows["criterion"].unique()) - {""}):
            own = parse_scale(in_table[criterion]) if criterion in in_table else None
            own = own or (MET_OR_NOT if criterion in checklists else None)
            own = own if own and own.form else declared.by_criterion.get(criterion, own)
            if not (scale := own or declared.default):
                raise no_scale(criterion if scales or declared.all or in_table else "")
            scales[criterion] = scale
        return scales

    def drop_empty_scores(
        self, scales: Mapping[str, Scale], judges: Collection[str], *, was_wide: bool
    ) -> int:
        """Return how many there are. Those that say that someone was asked stay, as unscored."""
        rows = self.rows
        answer = np.full(len(rows), SCORED, np.int8)
        absent = [t for t in self._texts("score") if is_missing(t) or _does_not_apply(t)]
        for text in absent:
            labelled = [name for name, scale in scales.items() if scale.read(text) is not None]
            is_a_label = rows["criterion"].isin(labelled)
            kind = DOES_NOT_APPLY if _does_not_apply(text) else UNANSWERED
            answer[(rows["score"] == text) & ~is_a_label] = kind
        kinds = [text for text in self._texts("rater_kind") if kind_of_rater(text) == JUDGE]
        was_asked = rows["rater"].isin(judges) | rows["rater_kind"].isin(kinds)
        is_named = (rows[["item", "rater", "criterion"]] != "").all(axis="columns")
        tells = (answer == DOES_NOT_APPLY) | (was_asked & (not was_wide))
        empty = (answer != SCORED) & ~rows["score"].isin([NOT_APPLICABLE, "not_applicable"])
        self.rows = rows.assign(answer=answer)[(answer == SCORED) | (tells & is_named)]
        return int(empty.sum())

    def check_names(self) -> None:
        rows = self.rows
        for column in ("item", "rater", "criterion"):
            self._refuse(
                rows[column] == "",
                f"there is a score but no {column}. Fill it in, or leave such rows out.",
                "where",
                "Use --where 'COLUMN!='.",
            )
        reserved = [
            t for t in self._texts("criterion") if t.partition(":")[0] in ("*", "composite")
        ]
        self._refuse(
            rows["criterion"].isin(reserved),
            "the criterion {criterion!r} has a name that the report uses itself. Rename it.",
        )

    def ask_about_names(self, settled: Collection[str], is_vote: NDArray[np.bool_]) -> list[str]:
        """Return a note on the raters who count as people, though models have their names too."""
        rows = self.rows
        for ask in (twins.ask_about_twins, twins.ask_about_slips, twins.ask_about_summaries):
            ask(rows, settled)
        self._refuse_gaps(~is_vote)
        unmarked = set(rows["rater"][rows["rater_kind"] == ""].unique()).difference(settled)
        models = sorted(filter(may_name_a_model, unmarked))
        # Two raters have one kappa, whichever of them is a judge.
        if rows["rater"].nunique() > 2 and len(models) < len(unmarked):
            self._refuse(
                rows["rater"].isin(list(filter(names_a_model, models))),
                "is the rater {rater!r} a person or a judge? Name it as a judge. If it is a "
                "person, say that the name stands for itself.",
                "judges",
                "Use --judge NAME, or --value NAME=NAME.",
            )
        return [f"Counted as people, though named like models: {quoted(models)}."] if models else []

    def _refuse_gaps(self, among: NDArray[np.bool_]) -> None:
        """Where a case or a system seems short of items, those that have none are probably its."""
        for column, word in (("cluster", "case"), ("system", "system")):
            is_named = among & (self.rows[column] != "")
            named = self.rows.loc[is_named, ["item", column]].drop_duplicates()
            sizes = named.groupby(column, observed=True).size()
            if sizes.min() == 1 or (column == "cluster" and sizes.min() < sizes.max()):
                self._refuse(
                    among & ~self.rows["item"].isin(named["item"].unique()),
                    f"the item {{item!r}} has no {word}, though others have one. Is it the {word} "
                    f"above, as in merged cells? Write the {word} on every row, or leave that "
                    "column unused.",
                    "roles",
                )

    def read_weights(self) -> dict[str, dict[str, float]]:
        """As a setting: `weights` if a case's responses share one, or else `response_weights`."""
        rows = self.rows
        if not (is_given := (rows["weight"] != "").to_numpy()).any():
            return {}
        weights = self._convert("weight", lambda text: parse_number(text or "1"), "a number")
        self._refuse(weights <= 0, "the weight must be above 0.")
        items = rows["item"].to_numpy()
        cases = np.where(rows["cluster"] != "", rows["cluster"], items)
        for setting, owners in (("weights", cases), ("response_weights", items)):
            first = pd.Series(weights[is_given]).groupby(owners[is_given]).first()
            if not (differs := is_given & (first.reindex(owners).to_numpy() != weights)).any():
                return {setting: dict(first.items())}
        self._refuse(differs, "this item has another weight in an earlier row.")
        return {}

    def read_details(self, judges: Collection[str]) -> None:
        rows = self.rows
        for judge in sorted(set(judges) - set(rows["rater"].unique())):
            raise UserError(f"{self.file} has no scores by {judge!r}, which was named as a judge.")
        kinds = self._convert("rater_kind", _word(_KINDS), "human, judge or simulated")
        rows["rater_kind"] = np.where(rows["rater"].isin(judges), JUDGE, kinds).astype(np.int8)
        for column, read, wanted in (
            ("side", _word(SIDES | {"": 0}), "left or right"),
            ("arm", _one_or_two(0), "1 or 2"),
            ("occasion", _one_or_two(1), "1 or 2"),
        ):
            rows[column] = self._convert(column, read, wanted).astype(np.int8)
        for column in ("position", "length"):
            rows[column] = self._convert(column, _count, "a plain whole number")

    def read_scores(self, scales: Mapping[str, Scale]) -> list[str]:
        """Return a note on numbers that were read as thousands."""
        rows, grouped = self.rows, []
        scores, points = np.full(len(rows), np.nan), np.full(len(rows), np.nan)
        is_of_a_checklist = np.zeros(len(rows), bool)
        for scale in dict.fromkeys(scales.values()):
            on_it = rows["criterion"].isin([c for c in scales if scales[c] == scale]).to_numpy()
            scores = np.where(on_it, self._scores_on(scale, on_it), scores)
            grouped += self._thousands_on(scale, on_it)
            is_of_a_checklist |= on_it & (scale == MET_OR_NOT)
        if is_of_a_checklist.any():
            cells = rows["points"].cat
            points = np.array([parse_number(text) for text in cells.categories], float)[cells.codes]
            self._refuse(
                is_of_a_checklist & (np.isnan(points) | (rows["entry"] == "")),
                "an entry of a checklist needs its 'entry' and its 'points'.",
            )
            rows["entry"] = rows["entry"].where(is_of_a_checklist, "")
        else:
            rows["entry"] = all_alike("", len(rows))
        rows["score"], rows["points"] = scores, np.where(is_of_a_checklist, points, np.nan)
        return [f"Scores such as {grouped[0]!r} were read as thousands."] if grouped else []

    def _thousands_on(self, scale: Scale, on_it: NDArray[np.bool_]) -> list[str]:
        """1,000 is a thousand if all such cells fit the scale so. 1.000 may always be one."""
        cells = self.rows["score"]
        texts = filter(is_grouped, self._texts("score") if scale.high >= 1000 else ())
        grouped = [text for text in texts if (on_it & (cells == text)).any()]
        large = [text for text in grouped if float(re.sub(r"\D", "", text)) <= scale.high]
        if len(large) < len(grouped) or any("." in text for text in large):
            question = "is the score {score!r} in thousands? Say what it stands for."
            self._refuse(on_it & cells.isin(large), question, "values", _USE_VALUES)
        return large

    def _scores_on(self, scale: Scale, on_it: NDArray[np.bool_]) -> Floats:
        where = "the score {score!r} by {rater!r} on {criterion!r}"
        cells, is_scored = self.rows["score"].cat, (self.rows["answer"] == SCORED).to_numpy()
        scores = np.array([scale.read(text) for text in cells.categories], float)[cells.codes]
        dates = [
            t for t in cells.categories if _DAY_AND_MONTH.fullmatch(t) and t not in scale.labels
        ]
        problem = f"{where} is a date, as a spreadsheet makes of 4/5. Say what it stands for."
        self._refuse(on_it & self.rows["score"].isin(dates), problem, "values", _USE_VALUES)
        inside = (scores >= scale.low) & (scores <= scale.high)
        off = "is not on the scale {scale}. Say what it stands for, or that it means missing."
        self._refuse(
            on_it & is_scored & ~inside, f"{where} {off}", "values", _USE_VALUES, scale=scale
        )
        may_lie_between = (self.rows["rater_kind"] == JUDGE).to_numpy() & (not scale.nominal)
        steps = (scores - scale.low) / scale.step
        self._refuse(
            on_it & is_scored & (np.abs(steps - steps.round()) > 1e-6) & ~may_lie_between,
            f"{where} is not a whole number of steps. Only a judge may score between the levels "
            "of an ordered scale. For half points, declare a scale such as 1-5/0.5. If it is a "
            "mean, leave it unused.",
            "roles",
        )
        return np.where(is_scored, scores, np.nan)

    def check_consistency(self, is_vote: NDArray[np.bool_]) -> None:
        rows = self.rows
        self._one_value("rater", "rater_kind", np.ones(len(rows), bool))
        for among in (~is_vote, is_vote) if is_vote.any() else (~is_vote,):
            for column in ("cluster", "system", "opponent"):
                self._one_value("item", column, among & (rows[column] != ""))
        if rows["points"].notna().any():
            first = rows.groupby(_KEY[:3], observed=True)["points"].transform("first")
            self._refuse(
                np.abs(first.to_numpy() - rows["points"].to_numpy()) > 0,
                "the entry {entry!r} of item {item!r} has other points than in an earlier row.",
            )
        self._one_value("item", "arm", rows["arm"] > 0)
        if (rows["rater_kind"] == HUMAN).any():
            self._refuse(
                rows["rater_kind"] == SIMULATED,
                "{rater!r} is simulated, and simulated raters are never analysed with people.",
            )

    def drop_copies(self, has_two_orders: NDArray[np.bool_], repeats: str) -> tuple[int, int]:
        """Return how many rows repeated another, and how many gave way by `repeats`.

        A judge may have two votes on a pair: one for each order.
        """
        rows = self.rows
        allowed = 1 + (has_two_orders & (rows["rater_kind"] == JUDGE)).to_numpy(np.int8)
        is_scored = (rows["answer"] == SCORED).to_numpy()
        cell = group_numbers(rows, _KEY)
        is_crowded = np.bincount(cell)[cell] > allowed
        if not is_crowded.any():
            return 0, 0
        side = rows["side"].to_numpy() * (allowed - 1)
        answers = pd.DataFrame({"cell": cell, "side": side, "score": rows["score"].to_numpy()})
        copies = answers.duplicated(keep=repeats or "first").to_numpy() & is_crowded
        kept = ~copies & (is_scored | ~is_crowded | (np.bincount(cell, is_scored)[cell] == 0))
        others = np.zeros(len(rows), bool)
        if repeats:
            others[kept] = (
                answers[kept].duplicated(["cell", "side"], keep=repeats) & is_crowded[kept]
            )
        self.rows, cell = rows[kept & ~others], cell[kept & ~others]
        conflicts = pd.Series(cell).groupby(cell).cumcount().to_numpy() >= allowed[kept & ~others]
        if conflicts.any():
            self._refuse(
                conflicts,
                "{rater!r} gives item {item!r} another score on {criterion!r} than in {earlier}. "
                "Say which of a rater's repeated answers counts, or give the column that tells "
                "them apart its role, such as 'criterion', 'system' or 'occasion'.",
                "repeats",
                "Use --repeats first or --repeats last, or --role.",
                earlier=self._seen_from(cell == cell[conflicts.argmax()], conflicts),
            )
        return int((copies & is_scored).sum()), int(others.sum())

    def _texts(self, column: str) -> list[str]:
        return list(self.rows[column].cat.categories)

    def _one_value(self, owner: str, column: str, given: NDArray[np.bool_]) -> None:
        given, is_second = np.asarray(given), np.zeros(len(self.rows), bool)
        pairs = self.rows.loc[given, [owner, column]]
        is_new = ~pairs.duplicated().to_numpy()
        is_second[np.flatnonzero(given)[is_new]] = pairs[is_new].duplicated(owner)
        if is_second.any():
            same = self.rows[owner] == self.rows[owner].iloc[is_second.argmax()]
            self._refuse(
                is_second,
                f"the {owner} {{{owner}!r}} has another {column} than in {{earlier}}. Each {owner} "
                "needs a name of its own, or one of the two columns another role.",
                "roles",
                earlier=self._seen_from(given & same.to_numpy(), is_second),
            )

    def _seen_from(self, earlier: NDArray[np.bool_], later: NDArray[np.bool_]) -> str:
        """The first `earlier` row, with its sheet if the first `later` one has another."""
        one, other = self.rows.iloc[earlier.argmax()], self.rows.iloc[later.argmax()]
        place = "" if one["place"] == other["place"] else f" of {one['place']}"
        return f"row {one.name}{place}"

    def _convert(self, column: str, read: Callable[[str], float | None], wanted: str) -> Floats:
        cells = self.rows[column].cat
        values = [read(text) for text in cells.categories]
        unreadable = np.array([value is None for value in values])[cells.codes]
        self._refuse(
            unreadable,
            f"the {column} is {{{column}!r}}, but must be {wanted}. Say what it stands for, or "
            "leave its column unused.",
            "roles",
        )
        converted: Floats = np.array(values, float)[cells.codes]
        return converted

    def _refuse(self, faulty: Any, *problem: str, **given: Any) -> None:
        refuse(self.rows, faulty, *problem, **given)


def kind_of_rater(text: str) -> int | None:
    return _word(_KINDS)(text)


def _or_the_only_one(criterion: str) -> str:
    return criterion or ONLY_CRITERION


def _does_not_apply(text: str) -> bool:
    """R writes NA for any gap."""
    return says_not_applicable(text) and text.lower() != "na"


def _word(meanings: Mapping[str, int]) -> Callable[[str], int | None]:
    return lambda text: meanings.get("" if is_missing(text) else column_key(text))


def _one_or_two(default: int) -> Callable[[str], float | None]:
    def read(text: str) -> float | None:
        number = parse_number(text)
        return default if is_missing(text) else number if number in (1, 2) else None

    return read


def _count(text: str) -> float | None:
    if is_missing(text):
        return np.nan
    if is_grouped(text):
        # 1,234 cannot be a fraction here, but 5.000 may be five or five thousand.
        return None if re.fullmatch(r"\d+[.,]000", text) else float(re.sub(r"\D", "", text))
    number = parse_number(text)
    return number if number is not None and number >= 0 and number % 1 == 0 else None
