"""Choosing who is to have new work. It is stored as offers, unseen until the rule lists them.

Nothing here needs the study's lock: the rule makes up for an offer that has become useless.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random

from django.db import transaction
from django.db.models import Count, F, Max, Q, QuerySet

from benchmark.queue.transactions import batches_to_write
from ratings.core.allocation import Allocation, Turn, further_turns, hand_over
from ratings.core.sides import balanced_sides
from ratings.models import Assignment, Pair, Place, Rater, Study
from ratings.work import quotas, shares


@dataclass(frozen=True)
class _Seat:
    """A share that pairs can go into. It has `size` of them, the last at the position `last`."""

    share: int
    panel: str
    rater: int | None = None
    size: int = 0
    last: int = 0


def store(assignments: Sequence[Assignment]) -> None:
    """In short transactions. An offer that its share holds already is passed over."""
    for batch in batches_to_write(assignments, step="Dealing the shares"):
        for each in batch:
            each.listed = False
        Assignment.with_offers.bulk_create(batch, ignore_conflicts=True)


def offer_plan(study: Study, plan: Allocation) -> Counter[int]:
    """Make the design's places and their shares. Return how often each pair is offered."""
    ids, rows = dict(study.pairs.values_list("key", "pk")), []
    for number, share in enumerate(plan.shares, start=1):
        rows += _rows(study, _Seat(number, share.panel), share.turns, ids)
    Place.objects.bulk_create(
        Place(study=study, share=number, panel=share.panel, load=share.load)
        for number, share in enumerate(plan.shares, start=1)
    )
    return _offer(study, rows)


def offer_pairs(study: Study, pairs: Sequence[Pair], *, panel_size: int) -> Counter[int]:
    """Deal pairs that nobody has had to their panels. Return how often each is offered."""
    design, rows = study.design, []
    discard(Assignment.with_offers.filter(study=study, pair__kind=Pair.Kind.SPARE))  # stale ones
    for panel, own in _by_panel(study, pairs):
        seats = sorted(_panel(study, panel, panel_size), key=lambda seat: (seat.size, seat.share))
        loads = dict(study.places.values_list("share", "load"))
        hands = further_turns(
            {pair.key: pair.domain for pair in own},
            frozenset(pair.key for pair in own if pair.shared),
            loads=[loads.get(seat.share, design.least_load) for seat in seats],
            width=design.raters_per_pair,
            rng=Random(f"{design.seed}:{own[0].order}"),
        )
        ids = {pair.key: pair.pk for pair in own}
        for seat, turns in zip(seats, hands, strict=True):
            rows += _rows(study, seat, turns, ids)
    return _offer(study, rows)


def offer_places(study: Study, count: int, *, panel_size: int) -> Counter[int]:
    """Add to panels of this size. Return how often each pair is offered.

    A new place has the shared pairs, or where there are none a usual load of the least rated.
    """
    rng, rows = Random(f"{study.design.seed}:{shares.next_share(study)}"), []
    dealt = study.pairs.filter(Q(quota__wanted__gt=0) | Q(quota__waived__gt=0))
    for panel, pairs in _by_panel(study, dealt.only("key", "domain", "shared").order_by("key")):
        if shared := [pair for pair in pairs if pair.shared]:
            hands = [rng.sample(shared, len(shared)) for _ in range(count)]
        else:
            hands = _least_rated(study, pairs, count, panel_size, rng)
        showings = [(seat, pair.key) for seat, hand in enumerate(hands) for pair in hand]
        flipped, ids = balanced_sides(showings, rng), {pair.key: pair.pk for pair in pairs}
        for index, seat in enumerate(_new_places(study, panel, count, is_offer=True)):
            turns = [Turn(pair.key, flipped[index, pair.key]) for pair in hands[index]]
            rows += _rows(study, seat, turns, ids)
    return _offer(study, rows)


def open_places(study: Study, offered: Counter[int]) -> None:
    """Keep the places that were offered, and want the ratings that they come to."""
    study.places.update(is_offer=False)
    quotas.ask_for_more(study, offered)


def discard_places(study: Study) -> None:
    """Delete those that were offered but never opened."""
    places = study.places.filter(is_offer=True)
    discard(Assignment.with_offers.filter(study=study, share__in=places.values("share")))
    places.delete()


def discard(assignments: QuerySet[Assignment]) -> None:
    """Delete the offers among these, in short transactions."""
    unlisted = assignments.filter(listed=False, version=0)
    for batch in batches_to_write(list(unlisted.values_list("pk", flat=True))):
        still_unlisted = Assignment.with_offers.filter(pk__in=batch, listed=False).order_by("pk")
        with transaction.atomic():  # so that none is listed between being found and deleted
            own = list(still_unlisted.select_for_update().values_list("pk", flat=True))
            Assignment.with_offers.filter(pk__in=own).delete()


def offer_to_raters(study: Study, pairs: Iterable[Pair]) -> None:
    """Offer each to the least loaded rater who has not had it, on their less usual side."""
    rows, working = [], list(shares.working_raters(study))
    of_share, least = dict(study.places.values_list("share", "load")), study.design.least_load
    for panel, own in _by_panel(study, pairs):
        able = {rater.pk for rater in working if shares.serves_on(rater, panel)}
        held: dict[int, set[int]] = defaultdict(set)
        lead = Counter[int]()
        listed = study.assignments.without_training().filter(rater__in=able, occasion=1)
        for rater, pair, flipped in listed.values_list("rater", "pair", "flipped"):
            held[rater].add(pair)
            lead[rater] += -1 if flipped else 1
        seats = {seat.rater: seat for seat in _seats(study) if seat.rater in able}
        takers = {rater: held[rater] for rater in able if rater in seats}
        loads = {rater: of_share.get(seats[rater].share, least) for rater in takers}
        for rater, given in hand_over([pair.pk for pair in own], takers, loads).items():
            turns = []
            for pair in given:
                turns.append(Turn(str(pair), lead[rater] > 0 if lead[rater] else pair % 2 == 0))
                lead[rater] += -1 if turns[-1].flipped else 1
            seat = replace(seats[rater], panel=panel)
            rows += _rows(study, seat, turns, {str(pair): pair for pair in given})
    store(rows)


def _offer(study: Study, rows: Sequence[Assignment]) -> Counter[int]:
    offered = Counter(each.pair_id for each in rows if each.occasion == 1)
    quotas.open_quotas(study, offered)
    store(rows)
    return offered


def _rows(
    study: Study, seat: _Seat, turns: Iterable[Turn], ids: dict[str, int]
) -> list[Assignment]:
    return [
        Assignment(
            study_id=study.pk,
            pair_id=ids[turn.pair],
            rater_id=seat.rater,
            share=seat.share,
            panel=seat.panel,
            position=position,
            flipped=turn.flipped,
            occasion=turn.occasion,
            attention_check=turn.attention_check,
        )
        for position, turn in enumerate(turns, start=seat.last + 1)
    ]


def _by_panel(study: Study, pairs: Iterable[Pair]) -> list[tuple[str, list[Pair]]]:
    design, by_panel = study.design, defaultdict(list)
    for pair in pairs:
        by_panel[design.panel_of(pair.domain)].append(pair)
    return sorted(by_panel.items())


def _least_rated(
    study: Study, pairs: Collection[Pair], count: int, panel_size: int, rng: Random
) -> list[list[Pair]]:
    aside = set(quotas.set_aside(study).values_list("pair", flat=True))
    in_use = [pair for pair in pairs if pair.pk not in aside] or list(pairs)
    wanted = dict(study.quotas.values_list("pair", F("wanted") + F("waived")))
    loads = study.design.loads
    usual = (sum(loads) / min(loads) - len(loads) if loads else 0) + panel_size
    size, hands = max(1, round(sum(wanted[pair.pk] for pair in in_use) / usual)), []
    for _ in range(count):
        shuffled = rng.sample(in_use, len(in_use))
        hands.append(sorted(shuffled, key=lambda pair: wanted[pair.pk])[:size])
        for pair in hands[-1]:
            wanted[pair.pk] += 1
    return hands


def _seats(study: Study, **conditions: str) -> list[_Seat]:
    """Every rater's share and every free one, those with the latest pairs first."""
    turns = Assignment.with_offers.filter(study=study, **conditions).without_training()
    rows = turns.values_list("share", "rater").annotate(
        latest=Max("pair__order"), size=Count("pk"), last=Max("position")
    )
    return [
        _Seat(share or 0, conditions.get("panel", ""), rater, size, last)
        for share, rater, _, size, last in rows.order_by("-latest", "-size", "share")
    ]


def _panel(study: Study, panel: str, size: int) -> list[_Seat]:
    """Working raters come first, then free places, then the places of those who are gone."""
    working = set(shares.working_raters(study).values_list("pk", flat=True))
    places = list(
        study.places.filter(panel=panel).order_by("share").values_list("share", flat=True)
    )
    found, is_a_place = _seats(study, panel=panel), set(places).__contains__
    seats = [seat for seat in found if seat.rater in working]
    seats += [seat for seat in found if seat.rater is None and is_a_place(seat.share)]
    in_use = {seat.share for seat in seats}
    del seats[size:]
    again = [share for share in places if share not in in_use][: size - len(seats)]
    _await_successors(study, again)
    last = max((seat.last for seat in found), default=0)
    seats += [_Seat(share, panel, last=last) for share in again]
    return seats + _new_places(study, panel, size - len(seats))


def _await_successors(study: Study, places: Sequence[int]) -> None:
    """Someone from Prolific is given no more, so their place is as if it were new."""
    paid = study.assignments.filter(
        rater__route=Rater.Route.PROLIFIC,
        rater__status=Rater.Status.ACTIVE,
        rater__excluded_at=None,
    )
    study.places.filter(share__in=places).filter(share__in=paid.values("share")).update(
        awaited=True
    )


def _new_places(study: Study, panel: str, count: int, *, is_offer: bool = False) -> list[_Seat]:
    first, load = shares.next_share(study), study.design.least_load
    seats = [_Seat(share, panel) for share in range(first, first + count)]
    Place.objects.bulk_create(
        Place(study=study, share=seat.share, panel=panel, load=load, is_offer=is_offer)
        for seat in seats
    )
    return seats
