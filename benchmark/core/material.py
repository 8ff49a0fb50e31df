"""What a judge and a rater are shown. Nothing here says who wrote an answer or how it scored."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Section:
    """A titled piece of Markdown, such as the vignette."""

    title: str
    text: str


@dataclass(frozen=True)
class ClaimRow:
    """One claim. An answer's claim has a confidence `before` and `after`; a reference's claim has
    only a `position`. What is missing stays empty."""

    claim_id: str
    text: str = ""
    reasoning: str = ""
    before: str = ""
    after: str = ""
    position: str = ""
    earlier_text: str = ""
    earlier_reasoning: str = ""


@dataclass(frozen=True)
class Reference:
    """Someone whom an answer may cite by name, such as "Analyst C"."""

    name: str
    text: str
    claims: tuple[ClaimRow, ...] = ()


@dataclass(frozen=True)
class Context:
    """What the answers to one item have in common."""

    sections: tuple[Section, ...] = ()
    references: tuple[Reference, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            sections=tuple(Section(**section) for section in data["sections"]),
            references=tuple(
                Reference(entry["name"], entry["text"], _claims(entry["claims"]))
                for entry in data["references"]
            ),
        )

    @property
    def words(self) -> int:
        return sum(_words(section.text) for section in self.sections) + sum(
            _words(reference.text) + _claim_words(reference.claims) for reference in self.references
        )


@dataclass(frozen=True)
class Answer:
    """The text that is rated. For a revision, `earlier` is the assessment that it revises."""

    text: str
    claims: tuple[ClaimRow, ...] = ()
    earlier: str = ""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["text"], _claims(data["claims"]), data["earlier"])

    @property
    def words(self) -> int:
        """The length of the rated text, without the earlier answer."""
        return _words(self.text) + _claim_words(self.claims)


def _claims(rows: Iterable[Mapping[str, str]]) -> tuple[ClaimRow, ...]:
    return tuple(ClaimRow(**row) for row in rows)


def _words(text: str) -> int:
    return len(text.split())


def _claim_words(claims: Iterable[ClaimRow]) -> int:
    return sum(_words(claim.text) + _words(claim.reasoning) for claim in claims)
