"""Changing a study's rubric, before anyone has rated."""

from benchmark.core.errors import UserError
from benchmark.core.rubric import Rubric
from ratings import judges, shares, training
from ratings.audit_log import Actor, record
from ratings.core.own_table.pooling import BORROWED_RUBRIC
from ratings.models import Study


def losses(study: Study) -> list[str]:
    """What was scored on the present rubric, and so cannot stay under another."""
    lost = [f"the scores of the judge {name}" for name in judges.judge_names(study)]
    if training.training_items(study).exists():
        lost.append("the training and its answer keys")
    return lost


def change_rubric(*, study: Study, rubric: Rubric, discard: bool = False, by: Actor) -> None:
    """`discard` accepts the `losses`."""
    with shares.locked(study):
        training.require_not_started(study)
        if rubric == study.rubric:
            return
        _check_limited_items(study, rubric)
        if (lost := losses(study)) and not discard:
            raise UserError(f"Another rubric discards {', '.join(lost)}. Confirm that to go on.")
        for name in judges.judge_names(study):
            judges.remove_judge(study=study, name=name, by=by)
        for item in training.training_items(study):
            training.remove(item=item, by=by)
        study.assignments.exclude(draft={}).update(draft={})
        study.rubric_json, study.rubric = rubric.model_dump(mode="json"), rubric
        study.caveats = [caveat for caveat in study.caveats if caveat != BORROWED_RUBRIC]
        study.save(update_fields=["rubric_json", "caveats"])
        record(study, by, f"Changed the rubric, to one with the hash {rubric.digest[:12]}")


def _check_limited_items(study: Study, rubric: Rubric) -> None:
    """Some items are asked only certain dimensions, which must go on existing."""
    limits = study.items.exclude(dimensions=[]).values_list("dimensions", flat=True)
    needed = {key for dimensions in limits for key in dimensions}
    if missing := sorted(needed - {dimension.key for dimension in rubric.dimensions}):
        raise UserError(f"This study's items need the dimension '{missing[0]}'. Keep its key.")
