"""Storing a pool's items in a study, where they never change again."""

from collections import Counter
from collections.abc import Iterable, Sequence

from benchmark.core.errors import UserError
from ratings.core.pool import PoolItem
from ratings.models import Item, JudgeScore, Response, Study

BATCH = 200


def check_items(items: Sequence[PoolItem]) -> None:
    if not items:
        raise UserError("'responses' gives nothing to rate.")
    _require_unique("item", (item.key for item in items))
    _require_unique("response", (each.key for item in items for each in item.responses))
    for item in items:
        if len(item.responses) not in (1, 2):
            raise UserError(f"'{item.key}' has {len(item.responses)} responses; give one or two.")


def freeze(study: Study, items: Sequence[PoolItem]) -> list[Item]:
    """Store the items as spares."""
    return [
        stored
        for start in range(0, len(items), BATCH)
        for stored in _freeze_batch(study, items[start : start + BATCH])
    ]


def copy_items(source: Study, target: Study) -> None:
    """Copy items, responses and judges' scores. No rating comes along."""
    items = source.items.prefetch_related("responses__judge_scores").order_by("pk")
    for item in items.iterator(chunk_size=BATCH):
        responses = [(each, list(each.judge_scores.all())) for each in item.responses.all()]
        item.pk, item.study = None, target
        item.save()
        for response, judge_scores in responses:
            response.pk, response.item = None, item
            response.save()
            for score in judge_scores:
                score.pk, score.response = None, response
            JudgeScore.objects.bulk_create(judge_scores)


def _freeze_batch(study: Study, items: Sequence[PoolItem]) -> list[Item]:
    stored = Item.objects.bulk_create(_item_row(study, item) for item in items)
    given = [response for item in items for response in item.responses]
    responses = Response.objects.bulk_create(
        Response(
            item=row,
            arm=arm,
            key=response.key,
            answer=response.answer.to_json(),
            length=response.answer.words,
            system=response.system,
            family=response.family,
        )
        for row, item in zip(stored, items, strict=True)
        for arm, response in enumerate(item.responses, start=1)
    )
    JudgeScore.objects.bulk_create(
        JudgeScore(response=row, judge=judge, scores=dict(judged.scores), notes=judged.notes)
        for row, response in zip(responses, given, strict=True)
        for judge, judged in response.judgements.items()
    )
    return stored


def _item_row(study: Study, item: PoolItem) -> Item:
    return Item(
        study=study,
        key=item.key,
        cluster=item.cluster or item.key,
        domain=item.domain,
        tags=dict(item.tags),
        context=item.context.to_json(),
        dimensions=list(item.dimensions),
        size=len(item.responses),
        context_words=item.context.words,
        response_words=sum(response.answer.words for response in item.responses),
    )


def _require_unique(what: str, keys: Iterable[str]) -> None:
    key, count = Counter(keys).most_common(1)[0]
    if count > 1:
        raise UserError(f"The {what} name '{key}' is used {count} times.")
