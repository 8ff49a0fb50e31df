"""The score sheet of one pair: its questions, its form fields, and reading what was entered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from benchmark.core.rubric import Level, Question, Score
from ratings.core.quality import Scores

SIDES = ("a", "b")
ATTENTION_KEY = "_check"  # no rubric's key starts with an underscore


@dataclass(frozen=True)
class Sheet:
    """`arms` says which response is on each side. Fields name sides; scores name arms."""

    questions: tuple[Question, ...]
    levels: tuple[Level, ...]
    arms: tuple[int, ...]
    attention_answer: Score | None = None

    @classmethod
    def of(
        cls,
        questions: Sequence[Question],
        levels: Sequence[Level],
        *,
        responses: int,
        flipped: bool,
    ) -> Self:
        arms = range(1, responses + 1)
        return cls(tuple(questions), tuple(levels), tuple(reversed(arms) if flipped else arms))

    def with_attention_check(self, draw: int) -> Self:
        """Slip in, after the first question, one that says which answer to give."""
        rest, choice = divmod(draw, len(self.levels))
        answer, place = self.levels[choice].value, 1 + rest % len(self.questions)
        check = Question.model_construct(
            key=ATTENTION_KEY,
            title="Attention check",
            question=f"To show that you are reading, choose {answer} here"
            + (" for both responses." if len(self.arms) > 1 else "."),
        )
        questions = (*self.questions[:place], check, *self.questions[place:])
        return replace(self, questions=questions, attention_answer=answer)

    @property
    def fields(self) -> dict[str, tuple[str, str]]:
        """The arm and question of each field, by its name, in the order in which they are asked."""
        return {
            field_name(side, question): (str(arm), question.key)
            for question in self.questions
            for side, arm in zip(SIDES, self.arms, strict=False)
        }

    def valid_entries(self, entered: Mapping[str, object]) -> dict[str, str]:
        allowed = {str(level.value) for level in self.levels}
        texts = {name: str(entered[name]) for name in self.fields if name in entered}
        return {name: text for name, text in texts.items() if text in allowed}

    def problems(self, entered: Mapping[str, object]) -> dict[str, str]:
        valid = self.valid_entries(entered)
        return {
            name: "That is not on the scale." if entered.get(name) else "This needs a score."
            for name in self.fields
            if name not in valid
        }

    def scores(self, entries: Mapping[str, str]) -> Scores:
        """For entries without problems."""
        values = {str(level.value): level.value for level in self.levels}
        scores: dict[str, dict[str, Score]] = {str(arm): {} for arm in sorted(self.arms)}
        for name, (arm, key) in self.fields.items():
            if key != ATTENTION_KEY:
                scores[arm][key] = values[entries[name]]
        return scores

    def entries(self, scores: Scores) -> dict[str, str]:
        return {
            name: str(scores[arm][key])
            for name, (arm, key) in self.fields.items()
            if key in scores.get(arm, {})
        }

    def attention_passed(self, entries: Mapping[str, str]) -> bool | None:
        given = {entries[name] for name, (_, key) in self.fields.items() if key == ATTENTION_KEY}
        return given == {str(self.attention_answer)} if given else None


def field_name(side: str, question: Question) -> str:
    return f"{side}-{question.key}"
