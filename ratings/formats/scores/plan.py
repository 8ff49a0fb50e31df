"""What is known of a table of ratings beforehand, and the roles found so far for one sheet."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from benchmark.core.tables.header import Spellings, column_key, match_columns
from benchmark.core.tables.reading import UNDECIDED, UNUSED, USE_A_ROLE, UnclearTable
from benchmark.core.tables.sheets import Sheet
from ratings.formats import spellings
from ratings.formats.scores.cells import share_on_the_scale
from ratings.formats.scores.declared import DeclaredScales
from ratings.formats.scores.roles import NAMED_BY_HEADER, OF_QUESTION, holds_scores


@dataclass(frozen=True)
class Known:
    """What the researcher, or the study, has said of the ratings."""

    scales: DeclaredScales
    raters: frozenset[str] = frozenset()
    """Those that were named, as judges or otherwise."""
    judges: frozenset[str] = frozenset()
    items: frozenset[str] = frozenset()
    questions: Mapping[str, str] = field(default_factory=dict)
    """A study's, by the `column_key` of each one's key and title. An entry's key has a dot."""
    needs: Collection[frozenset[str]] = ()
    """For each thing that a study asks, the questions of which any one would answer it."""
    spellings: Spellings = field(default_factory=dict)

    @cached_property
    def _criteria(self) -> set[str]:
        return {*map(column_key, self.scales.by_criterion), *self.questions}

    def kind_of(self, name: str, *, by_any_word: bool = False) -> str:
        """`rater`, `item`, `criterion`, `system`, `UNUSED` for a summary or bookkeeping, or ""."""
        key = column_key(name[:200])
        if name in self.raters or name in self.items:
            return "rater" if name in self.raters else "item"
        words = set(key.split("_")) if by_any_word else {key}
        if key in self._criteria or "?" in name or words & spellings.USUAL_QUESTIONS:
            return "criterion"
        for kind, nouns in spellings.COUNTED.items():
            if re.fullmatch(rf"(?:{nouns})(?:_?\d+|(?:^|_)[a-z])", key):
                return kind
        if key in spellings.SYSTEMS or spellings.names_a_model(name):
            return "system"
        return "" if spellings.NO_RATERS.isdisjoint(re.split(r"[_\d]+", key)) else UNUSED


@dataclass
class Plan:
    """`chosen` are the roles that the researcher gave."""

    sheet: Sheet
    known: Known
    chosen: Mapping[str, str]
    roles: dict[str, str]
    names: dict[str, Mapping[str, str]] = field(default_factory=dict)
    """For a column of scores, the rater, question, item or system that its header names."""
    question: UnclearTable | None = None

    @property
    def free(self) -> list[str]:
        return [header for header in self.sheet.columns if header not in self.roles]

    @property
    def spare(self) -> list[str]:
        """The columns that are left out, though nobody chose that."""
        unused = (each for each in self.sheet.columns if self.roles.get(each, UNUSED) == UNUSED)
        return [header for header in unused if header not in self.chosen]

    @property
    def of_scores(self) -> list[str]:
        return [each for each in self.sheet.columns if holds_scores(self.roles.get(each, ""))]

    @property
    def has_votes(self) -> bool:
        given = set(self.roles.values())
        return "winner" in given or spellings.ONE_HOT.keys() <= given

    def column(self, role: str) -> str | None:
        return next((header for header, own in self.roles.items() if own == role), None)

    def columns(self, *roles: str) -> list[str]:
        return list(filter(None, map(self.column, roles)))

    def has(self, *roles: str) -> bool:
        """Whether a column holds any of them, or the headers of the scores name it."""
        given = set(self.roles.values())
        named = {name for role in given for name in NAMED_BY_HEADER.get(role, ())}
        named |= {"criterion" for role in given if role.startswith(OF_QUESTION)}
        return not given.union(named, *self.names.values()).isdisjoint(roles)

    def share_on_the_scale(self, header: str) -> float:
        return share_on_the_scale(self.sheet.column(header), self.known.scales)

    def matched(self, aliases: Spellings) -> dict[str, str]:
        """The free columns whose headers are aliases of roles that no column has yet."""
        free = self.free
        wanted = {role: others for role, others in aliases.items() if not self.has(role)}
        return {free[at]: role for at, role in match_columns(free, wanted).items()}

    def ask(
        self, about: Iterable[str], question: str, *, field: str = "roles", hint: str = USE_A_ROLE
    ) -> None:
        """The first question is the one that is put."""
        self.roles |= dict.fromkeys(about, UNDECIDED)
        self.question = self.question or UnclearTable.about(self.sheet, question, field, hint)


def names_an_id(header: str) -> bool:
    """Its small numbers are no scores. Nor are those of a table's unnamed first column."""
    key = column_key(header)
    return key in ("item", "id", "index", "column_1", "unnamed_0") or key.endswith("_id")
