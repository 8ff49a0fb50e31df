"""Practice and qualification: items with an answer key, rated before the study's own."""

from collections.abc import Mapping
from typing import Any

import yaml
from django.db.models import QuerySet

from benchmark.core.errors import UserError
from benchmark.core.material import Answer, Context
from benchmark.core.resources import DATA_DIR
from benchmark.core.rubric import Rubric, medley_rubric
from ratings import freezing, shares
from ratings.audit_log import Actor, record
from ratings.core.pool import PoolItem, PoolResponse
from ratings.core.quality import Scores, qualifies
from ratings.models import Assignment, Item, Rater, Rating, Study

TRIES = 2
KINDS = (Item.Kind.PRACTICE, Item.Kind.QUALIFICATION)


def training_items(study: Study) -> QuerySet[Item]:
    """Practice comes first."""
    return study.items.filter(kind__in=KINDS).order_by("kind", "pk")


def require_not_started(study: Study) -> None:
    study.refresh_from_db(fields=["started_at"])
    if study.started_at:
        raise UserError("Rating has started, so this cannot change. Copy the study to change it.")


def has_examples_for(study: Study) -> bool:
    return study.paired and study.rubric == medley_rubric()


def add_examples(*, study: Study, qualification: bool, by: Actor = None) -> None:
    """Add the bundled practice pair, and the bundled qualification pair if asked."""
    if not has_examples_for(study):
        raise UserError(
            "'training' has examples only for pairs on the benchmark's rubric. "
            "Choose your own on the study's Training page."
        )
    examples = yaml.safe_load((DATA_DIR / "training" / "medley.yaml").read_text(encoding="utf-8"))
    with shares.locked(study):
        require_not_started(study)
        for kind in KINDS if qualification else KINDS[:1]:
            if not study.items.filter(key=f"example-{kind}").exists():
                _add_example(study, kind, examples[kind])
                record(study, by, f"Added the bundled {kind} pair")


def set_answer_key(*, item: Item, kind: str, scores: Scores, feedback: str, by: Actor) -> None:
    """Make a spare item, or one that is training already, a practice or qualification item."""
    with shares.locked(item.study):
        require_not_started(item.study)
        changed = item.study.items.filter(pk=item.pk).exclude(kind=Item.Kind.DRAWN)
        if not changed.update(kind=kind, answer_key=scores, feedback=feedback):
            raise UserError("That item is rated in the study, so it cannot be used for training.")
        record(item.study, by, f"Set the answer key of {item.key}, for {kind}")


def remove(*, item: Item, by: Actor) -> None:
    with shares.locked(item.study):
        require_not_started(item.study)
        chosen = training_items(item.study).filter(pk=item.pk)
        if item.tags.get("example"):
            chosen.delete()
        else:
            chosen.update(kind=Item.Kind.SPARE, answer_key={}, feedback="")
        record(item.study, by, f"Removed {item.key} from the training")


def check_answer_keys(study: Study) -> None:
    """A key must answer every question, also after the design has changed what is asked."""
    for item in training_items(study).defer("context"):
        asked = {question.key for question in study.questions(item.dimensions)}
        if any(asked - scores.keys() for scores in item.answer_key.values()):
            raise UserError(
                f"The answer key of {item.key} does not cover those 'questions'. "
                "Remove it from the training first."
            )


def assign(rater: Rater, *, attempt: int = 1) -> int:
    """Put the training before the rater, or for a later attempt only the qualification."""
    items = training_items(rater.study)
    if attempt > 1:
        items = items.filter(kind=Item.Kind.QUALIFICATION)
    done = rater.assignments.filter(share=None).count()
    return len(
        Assignment.objects.bulk_create(
            Assignment(
                study=rater.study, item_id=pk, rater=rater, occasion=attempt, position=done + index
            )
            for index, pk in enumerate(items.values_list("pk", flat=True), start=1)
        )
    )


def passed(rater: Rater, *, attempt: int) -> bool:
    """True also where there is no qualification."""
    answers = Rating.objects.filter(
        assignment__rater=rater,
        assignment__item__kind=Item.Kind.QUALIFICATION,
        assignment__occasion=attempt,
    )
    tried = list(answers.values_list("scores", "assignment__item__answer_key"))
    return not tried or qualifies(tried, rater.study.rubric.values)


def _add_example(study: Study, kind: str, example: Mapping[str, Any]) -> None:
    key = f"example-{kind}"
    responses = [
        PoolResponse(f"{key}-{arm}", Answer.from_json(response), system="example")
        for arm, response in enumerate(example["responses"], start=1)
    ]
    pool_item = PoolItem(key, Context.from_json(example), responses, tags={"example": True})
    [item] = freezing.freeze(study, [pool_item])
    item.kind, item.feedback = kind, example["feedback"]
    item.answer_key = {
        str(arm): _answer_key(study.rubric, response["key"])
        for arm, response in enumerate(example["responses"], start=1)
    }
    item.save()


def _answer_key(rubric: Rubric, rows: Mapping[str, list[int]]) -> dict[str, int]:
    """Each row of the file is a dimension's score, then those of its criteria."""
    return {
        question.key: score
        for dimension in rubric.dimensions
        for question, score in zip(
            (dimension, *dimension.criteria), rows[dimension.key], strict=True
        )
    }
