"""All that a rater's page is built from. What is not listed here cannot reach their browser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from benchmark.core.material import Answer, Context
from benchmark.core.rubric.answers import CHOICES, NUMBER
from benchmark.core.rubric.model import Asked
from benchmark.core.scales import Scale
from benchmark.core.striking import Striker, struck_out
from benchmark.core.striking.spans import NAME
from ratings.core.citations import split_title
from ratings.core.sheet import PAIR, SIDES, Sheet, field_name

INLINE_CONTEXT_WORDS = 120


@dataclass(frozen=True)
class StudyView:
    rater_code: str
    title: str
    noun: str
    contact: str
    scripted: bool
    simulated: bool
    plain_text: bool = False


@dataclass(frozen=True)
class Pane:
    label: str
    answer: Answer


@dataclass(frozen=True)
class Display:
    """How texts are shown. `images` is the address under which the pair's images lie."""

    as_written: bool = False
    images: str = ""


@dataclass(frozen=True)
class Anchor:
    """`key` is what to type to choose this level."""

    value: str
    label: str
    text: str
    key: str
    caption: str = ""


@dataclass(frozen=True)
class ScoreField:
    name: str
    label: str
    chosen: str
    problem: str
    pane: str = ""
    """The index of the response that it is about, if it is about one."""


@dataclass(frozen=True)
class QuestionView:
    heading: str
    question: str
    anchors: tuple[Anchor, ...]
    fields: tuple[ScoreField, ...]
    widget: str = CHOICES
    hint: str = ""
    required: bool = True
    scale: Scale | None = None
    may_not_apply: bool = False


@dataclass(frozen=True)
class PairView:
    context: Context
    panes: tuple[Pane, ...]
    questions: tuple[QuestionView, ...]
    display: Display = Display()

    @property
    def context_is_short(self) -> bool:
        """Then all of it is in view. A longer one scrolls, and can be enlarged."""
        return not self.context.references and self.context.words <= INLINE_CONTEXT_WORDS

    @property
    def images(self) -> tuple[str, ...]:
        """In the order in which they are shown, which says nothing of the arms."""
        of_answers = (key for pane in self.panes for key in pane.answer.images)
        return tuple(dict.fromkeys([*self.context.images, *of_answers]))

    @property
    def reference_title(self) -> str:
        return split_title(self._reference_names)[0]

    @property
    def reference_labels(self) -> tuple[tuple[str, str], ...]:
        """Each reference's name, and what is left of it beside the common title."""
        names = self._reference_names
        return tuple(zip(names, split_title(names)[1], strict=True))

    @property
    def _reference_names(self) -> tuple[str, ...]:
        return tuple(reference.name for reference in self.context.references)


def pair_view(
    context: Context,
    answers: Mapping[int, Answer],
    sheet: Sheet,
    entries: Mapping[str, str],
    problems: Mapping[str, str],
    display: Display | None = None,
) -> PairView:
    """`answers` are by arm. The view knows only sides."""
    labels = ["Response A", "Response B"] if len(sheet.arms) == 2 else ["Response"]
    places = {
        side: (label, str(at)) for at, (side, label) in enumerate(zip(SIDES, labels, strict=False))
    }
    places[PAIR] = ("Your choice", "")
    questions = []
    for question in sheet.questions:
        fields = []
        for side, _ in sheet.places_of(question):
            name = field_name(side, question)
            label, pane = places[side]
            fields.append(
                ScoreField(name, label, entries.get(name, ""), problems.get(name, ""), pane)
            )
        questions.append(view_of_question(question, tuple(fields)))
    panes = (Pane(label, answers[arm]) for label, arm in zip(labels, sheet.arms, strict=True))
    return PairView(context, tuple(panes), tuple(questions), display or Display())


def view_of_question(asked: Asked, fields: tuple[ScoreField, ...] = ()) -> QuestionView:
    answers, texts = asked.answers, dict(asked.anchors)
    names = {} if answers.is_of_the_pair else answers.level_names
    choices = {each.value: (each.key, each.caption) for each in answers.choices}
    if answers.widget == NUMBER:  # it has no buttons, but some levels may be described
        choices = {level: ("", level) for level in sorted({*names, *texts} - {*choices}, key=float)}
    anchors = tuple(
        Anchor(value, names.get(value, ""), texts.get(value, ""), key, caption)
        for value, (key, caption) in choices.items()
    )
    return QuestionView(
        asked.heading,
        asked.question,
        anchors,
        fields,
        answers.widget,
        answers.hint,
        asked.required,
        answers.scale,
        answers.may_not_apply,
    )


def without_names(text: str, names: Sequence[str]) -> str:
    """Strike model names from a researcher's own words, such as a study's title."""
    return _without_names(text, tuple(names)) if names else text


@lru_cache(maxsize=256)
def _without_names(text: str, names: tuple[str, ...]) -> str:
    spans = Striker(names).spans(text)
    return struck_out(text, [span for span in spans if span.reason == NAME], "[model]")
