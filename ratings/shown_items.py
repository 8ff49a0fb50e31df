"""Frozen items, as raters are shown them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from benchmark.core.material import Answer, Context
from ratings.models import Item


@dataclass(frozen=True)
class Shown:
    item: Item
    context: Context
    answers: Mapping[int, Answer]


def shown(item: Item) -> Shown:
    stored = item.responses.values_list("arm", "answer")
    answers = {arm: Answer.from_json(answer) for arm, answer in stored}
    return Shown(item, Context.from_json(item.context), answers)


@lru_cache(maxsize=150)
def shown_once_started(study_code: str, item_id: int) -> Shown:
    """Nothing about an item changes once rating has started, so the latest are kept."""
    return shown(Item.objects.get(pk=item_id, study__code=study_code))
