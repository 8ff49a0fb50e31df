"""Whether a name in the header of a wide table is a rater's, seen beside the other names."""

from benchmark.core.tables import column_key
from ratings.formats.scores import headers
from ratings.formats.scores.columns import ColumnPlan
from ratings.formats.scores.resemblance import ScoreColumns
from ratings.formats.scores.roles import JUDGE_SCORES, RATER_SCORES


class Peers:
    """The raters that a table's headers name, against whom each one is seen."""

    def __init__(self, plan: ColumnPlan, columns: ScoreColumns) -> None:
        raters = {names["rater"] for names in plan.names.values() if "rater" in names}
        people = raters - plan.known.raters
        judges = {header for header, role in plan.chosen.items() if role == JUDGE_SCORES}
        self._plan, self._columns, self._raters = plan, columns, raters
        self._people = len(people - judges)
        self._are_machines = all(
            headers.mentions_a_machine(name) or headers.may_name_a_model(name) for name in people
        )
        self._namesakes = headers.names_within(raters)
        self._full_names = set(filter(headers.is_a_full_name, raters))
        self._shared_words = _words_shared_by(raters)
        self._has_extremes = {"min", "max"} <= set(map(column_key, raters))
        numbered = [name for name in raters if headers.names_a_rater(name) and name[-1].isdigit()]
        self._are_numbered = len(numbered) > 1 and headers.is_a_series(numbered)
        self._shared_questions = len({headers.questions_in(name) for name in raters}) == 1

    def doubt_as_a_rater(self, header: str, name: str) -> str:
        if not self._is_a_persons_name(header, name) and (doubt := self._by_name(header, name)):
            return doubt
        if summary := self._columns.derived_as(header):
            return f"one more rater? In every row it is the {summary} of the others"
        if not headers.names_a_rater(name) and self._columns.counts_off_the_rows(header):
            return "one more rater? Its cells count up as rounds or turns do"
        return ""

    def _is_a_persons_name(self, header: str, name: str) -> bool:
        """Ann Day is a rater, though a day is none."""
        if headers.is_a_code_name(name, self._raters):
            return True
        if name in self._full_names and self._namesakes.get(name) not in self._full_names:
            return len(self._full_names) > 1 or self._columns.follows_the_others(header)
        is_a_surname = headers.is_clerical_only_as_a_surname(name) and name not in self._namesakes
        return is_a_surname and self._columns.follows_the_others(header)

    def _by_name(self, header: str, name: str) -> str:
        if self._is_no_raters_name(name):
            return "the scores of one more rater? Its name says otherwise"
        if headers.names_an_item(name) or self._is_a_question(name):
            return "a rater? It seems to name a question or an item, and no column names the raters"
        if headers.names_a_model(name):
            is_open = self._plan.roles[header] == RATER_SCORES and self._may_mix_kinds()
            return "a person or a judge? It is named like a model" if is_open else ""
        if headers.mentions_a_machine(name):
            is_open = self._may_mix_kinds()
            return "a person or a judge? It is named like a program" if is_open else ""
        if name in self._namesakes:
            return f"one more rater, or more from {self._namesakes[name][:60]!r}? It has that name"
        is_odd = not (headers.names_a_rater(name) or headers.may_name_a_model(name))
        if self._are_numbered and is_odd and not self._columns.follows_the_others(header):
            return "one more rater? It is not named as the others are"
        return ""

    def _may_mix_kinds(self) -> bool:
        """Two raters have one kappa, whichever of them is a judge."""
        return len(self._raters) > 2 and not (self._are_machines or self._plan.has("rater_kind"))

    def _is_no_raters_name(self, name: str) -> bool:
        is_an_extreme = self._has_extremes and column_key(name) in ("min", "max")
        # A consensus alone may stand for the people, and one person may be set against the truth.
        is_a_summary = self._people > 1 and (headers.is_a_summary(name) or is_an_extreme)
        is_derived = is_a_summary or (self._people > 2 and headers.mentions_a_conclusion(name))
        is_clerical = bool(headers.clerical_words_in(name) - self._shared_words)
        return (
            is_derived or is_clerical or headers.is_bookkeeping(name) or headers.is_an_aside(name)
        )

    def _is_a_question(self, name: str) -> bool:
        """Not so for ann_accuracy beside ben_accuracy."""
        if self._plan.known.has_question(name):
            return True
        if headers.questions_in(name) and self._shared_questions:
            return len(headers.words_of(name)) == 1
        return headers.names_a_question(name)


def _words_shared_by(raters: set[str]) -> set[str]:
    """As "round" is by ann_round1 and ben_round1, whom other words tell apart."""
    worded = set(map(headers.words_of, raters))
    return set.intersection(*map(set, worded)) if len(worded) > 1 else set()
