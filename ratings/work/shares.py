"""Keeping each share of the work with one rater at a time.

A share is reserved when its rater is invited, and moves only when they leave. Every change is made
under a lock on the study, so raters who arrive together cannot take the same share.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from benchmark.core.progress import in_step
from benchmark.queue.transactions import batches_to_write
from ratings.core.allocation import Allocation, hand_over
from ratings.core.design import GENERAL_PANEL
from ratings.models import Assignment, Rater, Study
from ratings.safeguards.study_lock import locked

# Someone from Prolific is paid for a fixed task, so theirs never grows.
FIXED_TASKS = (Rater.Route.PROLIFIC, Rater.Route.IMPORTED)
_BATCH = 500


def unreserved(study: Study) -> QuerySet[Assignment]:
    return study.assignments.filter(rater=None)


def free_places(study: Study) -> dict[str, int]:
    """The number of shares without a rater, by panel."""
    counts = unreserved(study).values_list("panel").annotate(n=Count("share", distinct=True))
    return dict(counts.order_by("panel"))


def waiting_raters(study: Study) -> QuerySet[Rater]:
    """Reserves, in the order of invitation. Someone from Prolific must pass screening first."""
    waiting = study.raters.filter(status=Rater.Status.ACTIVE, has_share=False, excluded_at=None)
    return waiting.exclude(route=Rater.Route.PROLIFIC, screened_at=None)


def store_plan(study: Study, plan: Allocation) -> None:
    """Replace all assignments. Only for a study in which nobody has started."""
    pair_ids = dict(study.pairs.values_list("key", "pk"))
    Assignment.with_withdrawn.filter(study=study).delete()
    study.raters.update(has_share=False)
    for number, share in enumerate(in_step("Dealing the shares", plan.shares), start=1):
        rows = [
            Assignment(
                study=study,
                pair_id=pair_ids[turn.pair],
                share=number,
                panel=share.panel,
                position=position,
                flipped=turn.flipped,
                occasion=turn.occasion,
                attention_check=turn.attention_check,
            )
            for position, turn in enumerate(share.turns, start=1)
        ]
        for batch in batches_to_write(rows):
            Assignment.objects.bulk_create(batch)
    fill_places(study)


def fill_places(study: Study) -> list[Rater]:
    """Give free shares to waiting raters, experts to their own panels. Return those placed."""
    with locked(study):
        free = list(unreserved(study).values_list("share", "panel").distinct().order_by("share"))
        free.sort(key=lambda place: place[1] == GENERAL_PANEL)
        placed = []
        for rater in waiting_raters(study) if free else ():
            if place := next((place for place in free if serves_on(rater, place[1])), None):
                free.remove(place)
                whole_share = Assignment.with_withdrawn.filter(study=study, share=place[0])
                whole_share.filter(rater=None, panel=place[1]).update(rater=rater)
                rater.has_share, rater.active_at = True, timezone.now()
                rater.save(update_fields=["has_share", "active_at"])
                placed.append(rater)
        number_the_turns(study, placed)
        return placed


def release(rater: Rater) -> None:
    """Free what the rater has not rated. Their ratings stay theirs, and count."""
    with locked(rater.study):
        left = Assignment.with_withdrawn.filter(rater=rater).unrated()
        rated = rater.assignments.rated().values("pair")
        # A repeat means nothing to anyone but the rater who saw the pair the first time.
        left.filter(Q(share=None) | Q(pair__in=rated)).delete()
        left.filter(pair__in=left.filter(replaced=True).values("pair")).delete()
        vacate(rater.study, list(left.order_by("position")))


def vacate(study: Study, turns: Sequence[Assignment]) -> None:
    """Leave these, stored or new, for the next rater. Each stays in its share, so that no further
    place opens, unless that would give one rater a pair twice.
    """
    vacant = Assignment.with_withdrawn.filter(study=study, rater=None)
    present = set(vacant.values_list("share", "pair", "occasion"))
    fresh = max([next_share(study), *((turn.share or 0) + 1 for turn in turns)])
    moved: dict[tuple[int | None, int], int] = {}
    for turn in turns:
        key = turn.share, turn.pair_id
        if turn.occasion == 1 and (*key, 1) in present:
            moved[key] = next(n for n in count(fresh) if (n, turn.pair_id, 1) not in present)
            present.add((moved[key], turn.pair_id, 1))
        present.add((*key, turn.occasion))
        turn.rater, turn.share, turn.draft, turn.freed = None, moved.get(key, turn.share), {}, True
    stored = [turn for turn in turns if turn.pk]
    Assignment.with_withdrawn.bulk_create([turn for turn in turns if not turn.pk], _BATCH)
    Assignment.with_withdrawn.bulk_update(stored, ["rater", "share", "draft", "freed"], _BATCH)


def next_share(study: Study) -> int:
    last = Assignment.with_withdrawn.filter(study=study).aggregate(last=Max("share"))["last"]
    return (last or 0) + 1


def take_back(rater: Rater) -> None:
    """Give a dropout who returns what is still free of their share, or else make them a reserve."""
    own = rater.assignments.without_training()
    free = Assignment.with_withdrawn.filter(study=rater.study, rater=None)
    if (share := own.values_list("share", flat=True).first()) is None:
        rater.has_share = False
        rater.save(update_fields=["has_share"])
        fill_places(rater.study)
        return
    panels = [GENERAL_PANEL, *rater.expertise]
    theirs = free.filter(share=share, panel__in=panels).exclude(pair__in=own.values("pair"))
    theirs.update(rater=rater)
    number_the_turns(rater.study, [rater])


def spread_over_raters(study: Study, work: QuerySet[Assignment] | None = None) -> dict[Rater, int]:
    """Add freed `work`, or all of it, to the lists of raters who have not had those pairs.

    Return how many each was given.
    """
    added: dict[Rater, int] = defaultdict(int)
    with locked(study):
        for panel in free_places(study):
            freed = (freed_work(study) if work is None else work).filter(panel=panel)
            takers = {r.pk: r for r in working_raters(study) if serves_on(r, panel)}
            turns = list(freed.select_related("pair").defer("pair__context").order_by("pk"))
            moves = hand_over((turn.pair.key for turn in turns), _held_pairs(study, takers))
            for turn, (_, taker) in zip(turns, moves, strict=True):
                if taker is not None:
                    _append(turn, takers[taker])
                    added[takers[taker]] += 1
        number_the_turns(study, added)
        note_who_has_finished(study)
    return added


def number_the_turns(study: Study, raters: Iterable[Rater]) -> None:
    """Number each rater's turns from 1 with no gap, earlier rounds first. Rated ones stay."""
    design = study.design
    for rater in raters:
        own = rater.assignments.without_training()
        taken = set(own.rated().values_list("position", flat=True))
        left = own.unrated().values_list("pair__order", "position", "pk")
        in_order = sorted((design.round_of(order), position, pk) for order, position, pk in left)
        free = (position for position in count(1) if position not in taken)
        moved = [
            Assignment(pk=pk, position=new)
            for (_, old, pk), new in zip(in_order, free, strict=False)
            if old != new
        ]
        Assignment.objects.bulk_update(moved, ["position"], _BATCH)


def note_who_has_finished(study: Study) -> None:
    """After work was added or taken away. Call it under the study's lock."""
    study.refresh_from_db(fields=["more_to_come"])
    raters = study.raters.filter(status=Rater.Status.ACTIVE).exclude(qualified_at=None)
    list(raters.select_for_update(no_key=True).values("pk"))  # waits for ratings on their way
    is_needed = Q(Exists(Assignment.objects.filter(rater=OuterRef("pk"), version=0)))
    if study.more_to_come:
        is_needed |= ~Q(route__in=FIXED_TASKS)
    is_needed &= Q(excluded_at=None)
    raters.filter(is_needed).update(finished_at=None)
    raters.filter(~is_needed, finished_at=None).update(finished_at=timezone.now())


def freed_work(study: Study) -> QuerySet[Assignment]:
    """What dropouts left, as against the shares that still wait for their first rater."""
    return unreserved(study).filter(occasion=1, freed=True)


def serves_on(rater: Rater, panel: str) -> bool:
    return panel == GENERAL_PANEL or panel in rater.expertise


def working_raters(study: Study) -> QuerySet[Rater]:
    """Those who can be given more, locked so that none finishes meanwhile."""
    working = study.raters.filter(
        status=Rater.Status.ACTIVE, has_share=True, excluded_at=None, erased_at=None
    )
    return working.exclude(route__in=FIXED_TASKS).select_for_update(no_key=True)


def _held_pairs(study: Study, raters: dict[int, Rater]) -> dict[int, set[str]]:
    held: dict[int, set[str]] = {pk: set() for pk in raters}
    reserved = Assignment.with_withdrawn.filter(study=study).exclude(rater=None)
    for rater, key in reserved.values_list("rater", "pair__key"):
        if rater in held:
            held[rater].add(key)
    return held


def _append(turn: Assignment, rater: Rater) -> None:
    """The pair goes last, on whichever side the rater has had less often."""
    unreserved(rater.study).filter(share=turn.share, pair=turn.pair, occasion=2).delete()
    own = (
        Assignment.with_withdrawn.filter(rater=rater)
        .without_training()
        .aggregate(
            last=Max("position"),
            share=Max("share"),
            as_dealt=Count("pk", filter=Q(occasion=1, flipped=False)),
            turned=Count("pk", filter=Q(occasion=1, flipped=True)),
        )
    )
    if own["as_dealt"] != own["turned"]:
        turn.flipped = own["turned"] < own["as_dealt"]
    turn.rater, turn.share, turn.position = rater, own["share"], own["last"] + 1
    turn.attention_check = False
    turn.save()
