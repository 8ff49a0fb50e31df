"""Drawing a study's pairs, and setting their quotas by its design."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict

from django.db.models import Q, QuerySet

from benchmark.core.errors import UserError
from benchmark.queue.tasks import task
from benchmark.queue.transactions import batches_to_write, update_each
from ratings.core.allocation import Allocation, plan
from ratings.core.design import LEAST_CASES_AT_A_LOOK, Design, DesignChoices
from ratings.judges import strata
from ratings.models import Assignment, Pair, Quota, Response, Study
from ratings.safeguards.audit_log import Actor, record
from ratings.safeguards.fixed_once_started import before_rating_starts
from ratings.safeguards.study_lock import locked
from ratings.studies.held_out import held_out_among
from ratings.studies.relatives import cases_used_by_relatives
from ratings.work import offers, quotas, rule, shares, training

_MARKS = ("kind", "shared", "order", "held_out")
_OF_THE_DRAW = ("judge_in_question", "draw_state", "drawn_unjudged")
_TO_DROP = "To go on, drop the extensions on the Design page."


@task("Dealing a study anew", subject="study", resumes=True)
def change_design(
    *, study: Study, choices: DesignChoices, margin: float, drop_extensions: bool = False, by: Actor
) -> None:
    """Draw and deal again. The margin belongs here: it must be declared before any rating."""
    with before_rating_starts(study):
        study.refresh_from_db()
        design = settle(study, choices)
        training.check_answer_keys(study, design)
        dropped = drop_extensions and study.extensions.exists()
        apply_design(study, design, drop_extensions=drop_extensions)
        study.margin = margin
        study.save(update_fields=["margin"])
        settings = ", ".join(f"{k} {value}" for k, value in study.design_json.items())
        news = f"Changed the design: {settings}, margin {margin}"
        record(study, by, f"{news}, and dropped the extensions" if dropped else news)


def settle(study: Study, choices: DesignChoices) -> Design:
    pairs = _drawable(study, marked_pairs(study.pairs.all()))
    return choices.settle(
        domains=[pair.domain for pair in pairs],
        cases=[pair.cluster for pair in pairs],
        default_draw=study.design.draw,
    )


def marked_pairs(pairs: QuerySet[Pair]) -> list[Pair]:
    """Without their texts."""
    return list(pairs.only("study", "key", "cluster", "domain", *_MARKS).order_by("pk"))


def _drawable(study: Study, pairs: Sequence[Pair]) -> list[Pair]:
    used = cases_used_by_relatives(study)
    return [
        pair
        for pair in pairs
        if pair.kind == Pair.Kind.DRAWN
        or (pair.kind == Pair.Kind.SPARE and pair.cluster not in used)
    ]


def systems_by_pair(study: Study) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    responses = Response.objects.filter(pair__study=study).order_by("system")
    for pair, system in responses.values_list("pair__key", "system"):
        found[pair] = (*found.get(pair, ()), system)
    return found


def apply_design(study: Study, design: Design, *, drop_extensions: bool = False) -> None:
    """Replace the draw and all assignments. What extensions have added stays, unless it is dropped.

    It writes in short transactions, so no rater may be able to begin meanwhile.
    """
    pairs = marked_pairs(study.pairs.all())
    added = [] if drop_extensions else _added_pairs(study)
    order = _order_by_the_judge(study, design)
    dealt = _plan_beside(added, _drawable(study, pairs), design, systems_by_pair(study), order)
    _take_all_work_back(study, drop_extensions=drop_extensions)
    _mark_the_draw(study, pairs, design, dealt, added)
    study.design_json = json.loads(json.dumps(asdict(design)))  # as it will be read back
    study.rounds_state = Study.Rounds.RUNNING if design.rounds else Study.Rounds.NONE
    study.more_to_come = False
    study.judge_in_question = design.drawn_by or study.judge_in_question
    study.save(update_fields=["design_json", "rounds_state", "more_to_come", *_OF_THE_DRAW])
    if study.awaits_its_draw:
        study.state = Study.State.DRAFT
        study.save(update_fields=["state"])
    _ask_for_first_ratings(study, offers.offer_plan(study, dealt))
    if more_raters := study.panel_size - design.raters:
        more = offers.offer_places(study, more_raters, panel_size=design.raters)
        offers.open_places(study, more)
    if added:
        _ask_for_first_ratings(study, offers.offer_pairs(study, added, panel_size=study.panel_size))
    if design.rounds:
        ask_for_rounds(study, up_to=2)
    if chosen := marked_pairs(study.drawn_pairs.filter(quota__chosen__gt=0)):
        rule.deal(study)  # so that the current raters have their places
        offers.offer_to_raters(study, chosen)
    with locked(study):
        shares.unlist_freed_work(study)
        rule.deal(study)


def _order_by_the_judge(study: Study, design: Design) -> list[str]:
    """Empty for any other draw, and until the judge has scored. It sets the state of the draw."""
    strata.check_design(design, study.rubric, is_paired=study.paired)
    study.drawn_unjudged = []
    if not design.drawn_by:
        study.draw_state = ""
        return []
    if strata.why_not_yet(study, design):
        study.draw_state = study.draw_state if study.awaits_its_draw else Study.Draw.AWAITED
        return []
    answers = strata.answers_of(study, design)
    study.draw_state = Study.Draw.MADE
    study.drawn_unjudged = [key for key, (_, score) in answers.items() if score is None]
    return strata.pairs_in_order(study, design)


def _added_pairs(study: Study) -> list[Pair]:
    if not study.extensions.exists():
        return []
    added = study.drawn_pairs.filter(order__gt=study.design.last_in_rounds)
    return sorted(marked_pairs(added), key=lambda pair: pair.order)


def _plan_beside(
    added: Collection[Pair],
    drawable: Sequence[Pair],
    design: Design,
    systems: Mapping[str, tuple[str, ...]],
    order: Sequence[str],
) -> Allocation:
    """The design's own draw, which takes none of the added pairs."""

    def plan_of(pairs: Sequence[Pair]) -> Allocation:
        domains, cases = ({p.key: getattr(p, of) for p in pairs} for of in ("domain", "cluster"))
        return plan(domains, design, systems, cases, order)

    dealt, keys = plan_of(drawable), {pair.key for pair in added}
    if added and (design.rounds or design.random_cases or design.drawn_by):
        raise UserError(f"This design takes no added pairs. {_TO_DROP}")
    if keys.isdisjoint(dealt.drawn):
        return dealt
    others = [pair for pair in drawable if pair.key not in keys]
    if sum(design.draws_from(pair.domain) for pair in others) < design.pairs:
        raise UserError(f"Too few are left for this design beside the added pairs. {_TO_DROP}")
    return plan_of(others)


def _take_all_work_back(study: Study, *, drop_extensions: bool) -> None:
    with locked(study):
        study.quotas.update(wanted=0, waived=0)
        study.assignments.update(listed=False)
        study.raters.update(has_share=False)
        study.places.all().delete()
        if drop_extensions:
            study.extensions.all().delete()
            study.quotas.update(chosen=0)
    offers.discard(Assignment.with_offers.filter(study=study))


def _mark_the_draw(
    study: Study, pairs: Sequence[Pair], design: Design, dealt: Allocation, added: Collection[Pair]
) -> None:
    """Store which pairs are drawn, shared and held out. Later rounds' stay spare until then."""
    before = {pair.pk: _marks_of(pair) for pair in pairs}
    kept = {pair.pk for pair in added}
    places = {key: order for order, key in enumerate(dealt.drawn, start=1)}
    first_round = design.rounds[0] if design.rounds else len(places)
    for pair in pairs:
        if pair.kind in (Pair.Kind.DRAWN, Pair.Kind.SPARE) and pair.pk not in kept:
            place = places.get(pair.key, 0)
            pair.kind = Pair.Kind.DRAWN if 0 < place <= first_round else Pair.Kind.SPARE
            pair.shared, pair.order = pair.key in dealt.shared, place if design.rounds else 0
    drawn = [pair for pair in pairs if pair.key in places or pair.pk in kept]
    held_out = held_out_among(drawn, study.holdout, design)
    for pair in pairs:
        pair.held_out = pair.cluster in held_out
    store_marks([pair for pair in pairs if _marks_of(pair) != before[pair.pk]])


def _marks_of(pair: Pair) -> list[object]:
    return [getattr(pair, name) for name in _MARKS]


def store_marks(pairs: Sequence[Pair]) -> None:
    for batch in batches_to_write(pairs):
        update_each(Pair, _MARKS, [(*_marks_of(pair), pair.pk) for pair in batch])


def _ask_for_first_ratings(study: Study, offered: Counter[int]) -> None:
    chosen = dict(study.quotas.filter(chosen__gt=0).values_list("pair", "chosen"))
    update_each(Quota, ["wanted"], [(n + chosen.get(pair, 0), pair) for pair, n in offered.items()])


def offer_round(study: Study, number: int) -> Counter[int]:
    """Deal the spare pairs up to that round as offers, and count them. It needs no lock."""
    pairs = sorted(marked_pairs(_spare_up_to(study, number)), key=lambda pair: pair.order)
    return offers.offer_pairs(study, pairs, panel_size=study.panel_size) if pairs else Counter()


def _spare_up_to(study: Study, number: int) -> QuerySet[Pair]:
    cases = study.design.rounds[:number][-1]
    return study.pairs.filter(kind=Pair.Kind.SPARE, order__range=(1, cases))


def _held_offers(study: Study, pairs: QuerySet[Pair]) -> Counter[int]:
    """How often each is offered. Nobody can discard those until this transaction ends."""
    found = Assignment.with_offers.filter(study=study, pair__in=pairs, occasion=1).order_by("pk")
    return Counter(found.select_for_update(of=["self"]).values_list("pair", flat=True))


def ask_for_rounds(study: Study, *, up_to: int, offered: Counter[int] | None = None) -> None:
    """Want every pair of the first `up_to` rounds rated. It remains to apply the rule.

    `offered` is what `offer_round` gave for the last of them. It is used if it still stands.
    """
    rounds = study.design.rounds
    quotas.resume_rounds(study, cases=rounds[:up_to][-1])
    for number in range(1, min(up_to, len(rounds)) + 1):
        due = _spare_up_to(study, number)
        if offered and _held_offers(study, due) == offered:
            counts = offered
        else:
            counts = offer_round(study, number)
        due.update(kind=Pair.Kind.DRAWN)
        _ask_for_first_ratings(study, counts)
    is_held_back = Q(kind=Pair.Kind.SPARE) | Q(quota__waived__gt=0)
    study.more_to_come = study.pairs.filter(is_held_back, order__range=(1, rounds[-1])).exists()
    study.save(update_fields=["more_to_come"])


def design_that_fits(study: Study, design: Design) -> Design:
    """The same design, made smaller if the study's cases are too few for it."""
    added = {pair.pk for pair in _added_pairs(study)}
    drawable = _drawable(study, marked_pairs(study.pairs.all()))
    left = [p.cluster for p in drawable if design.draws_from(p.domain) and p.pk not in added]
    rounds = _rounds_within(design.rounds, len(left if design.drawn_by else set(left)))
    pairs = rounds[-1] if rounds else min(design.pairs, len(left))
    counts = ("shared", "repeats", "attention_checks")
    scaled = {name: getattr(design, name) * pairs // design.pairs for name in counts}
    if not scaled["shared"]:
        design = design.with_raters(min(design.raters, max(1, pairs) * design.raters_per_pair))
    smaller = asdict(design) | scaled | {"rounds": rounds, "pairs": pairs}
    del smaller["random_cases"]
    if not Design.from_json(smaller).has_pairs_to_divide:
        smaller["loads"] = ()
    return settle(study, DesignChoices.model_validate(smaller | {"require": design.requirement}))


def _rounds_within(planned: tuple[int, ...], cases: int) -> tuple[int, ...]:
    """A plan that is cut short ends on all the cases, with no look just before that."""
    if not planned or planned[-1] <= cases:
        return planned
    earlier = tuple(each for each in planned if each + LEAST_CASES_AT_A_LOOK <= cases)
    return (*earlier, cases) if cases >= LEAST_CASES_AT_A_LOOK else ()
