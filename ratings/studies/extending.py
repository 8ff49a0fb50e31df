"""Adding pairs and raters to a study. Its links, its ratings and its held-out split stay."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from benchmark.core.errors import UserError
from benchmark.core.wording import counted, listed
from benchmark.queue.tasks import task
from benchmark.queue.transactions import batches_to_write, update_each
from ratings.core.allocation import draw, one_for_each_case
from ratings.core.design import MAX_RATERS
from ratings.judges import listing, running, strata
from ratings.models import Extension, Pair, Rater, Study
from ratings.raters import workloads
from ratings.safeguards.audit_log import Actor, record
from ratings.safeguards.study_lock import locked
from ratings.studies import changing, dealing, further_file
from ratings.studies.further_file import FurtherFile
from ratings.studies.held_out import held_out_among
from ratings.studies.making import AFTER_THE_DEBRIEF
from ratings.studies.relatives import cases_used_by_relatives
from ratings.work import offers, quotas

_JUST_EXTENDED = "The study has just been extended. Look at what was added first."


@dataclass
class _NewPairs:
    """Those that a stop had set aside are `resumed`, and nobody has been dealt the `undealt`."""

    resumed: list[Pair] = field(default_factory=list)
    undealt: list[Pair] = field(default_factory=list)
    cases: set[str] = field(default_factory=set)
    held_out: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.resumed) + len(self.undealt)


@task("Extending a study", subject="study")
def extend_study(
    *,
    study: Study,
    pairs: int | None = None,
    shared: int | None = None,
    raters: int = 0,
    file: FurtherFile | None = None,
    once_more: Sequence[str] = (),
    extensions_seen: int | None = None,
    by: Actor = None,
) -> Extension:
    """Add `pairs` from the spare cases or from a `file`, `raters`, or a rater for chosen pairs.

    A file's pairs are all added unless `pairs` says how many. New pairs are all `shared`, except
    in a design that shares none. A closed study opens again. On an error nothing changes.
    `extensions_seen` keeps a form that is sent twice from adding twice.
    """
    study.refresh_from_db()
    grounds = _grounds(study)
    if extensions_seen not in (None, study.extensions.count()):
        raise UserError(_JUST_EXTENDED)
    check_request(study, pairs, raters, is_empty=not (pairs or raters or file or once_more))
    chosen = list({pair.pk: pair for n in once_more for pair in pairs_named(study, n)}.values())
    if file or pairs:
        require_rounds_over(study)
    if study.design.drawn_by and (file or study.awaits_its_draw):
        raise UserError(
            "This study is drawn by its judge's answers. It takes no further file, and grows only "
            "once it is drawn. For a new table, apply the judge and open a spot check."
        )
    with _leaving_no_trace(study):
        systems = further_file.systems_in(study) if file else set()
        new = _NewPairs()
        if file:
            further_file.store_unseen(study, file)
        if file or pairs:
            new = _choose_pairs(study, pairs, shared, of_a_file=bool(file))
        summary = _summary(study, raters, len(chosen), len(new))
        summary += _origin(study, file, systems) if file else ""
        more = _offer_the_work(study, raters, chosen, new)
        with locked(study):
            study.refresh_from_db()
            if study.is_being_changed or _grounds(study) != grounds or not _is_intact(study, new):
                raise UserError("The study was changed meanwhile. Look at it, and try again.")
            extension = _record(study, summary, raters, bool(chosen), new.cases, by)
            if file:
                further_file.reveal(study, file)
            _want_the_work(study, more, chosen, new)
            _reopen(study, by)
    running.score_new_cases(study=study)
    return extension


def _grounds(study: Study) -> list[object]:
    """What an extension is worked out from, outside the study's lock."""
    counts = [each.count() for each in (study.extensions, study.looks.current(), study.drawn_pairs)]
    return [study.design_json, study.rounds_state, *counts]


def _is_intact(study: Study, new: _NewPairs) -> bool:
    """Whether the pairs are still as prepared. A command that extends the study may clear them."""
    ordered = set(study.pairs.filter(order__gt=0).values_list("pk", "order"))
    return ordered.issuperset((pair.pk, pair.order) for pair in new.undealt)


@contextmanager
def _leaving_no_trace(study: Study) -> Iterator[None]:
    """Clear away what an extension has prepared but not added, also after one was cut off."""

    def clear() -> None:
        offers.discard_places(study)
        further_file.discard_unseen(study)
        left = study.pairs.filter(kind=Pair.Kind.SPARE, order__gt=study.design.last_in_rounds)
        for batch in batches_to_write(list(left.values_list("pk", flat=True))):
            left.filter(pk__in=batch).update(order=0, shared=False)

    clear()
    try:
        yield
    finally:
        if not transaction.get_connection().needs_rollback:
            clear()


def _summary(study: Study, raters: int, chosen: int, pairs: int) -> str:
    parts = {
        counted(raters, "rater"): raters,
        f"one more rater for {counted(chosen, f'chosen {study.noun}')}": chosen,
        counted(pairs, study.noun): pairs,
    }
    return f"Added {listed([words for words, count in parts.items() if count])}"


def _origin(study: Study, file: FurtherFile, systems_before: set[str]) -> str:
    if not (new := sorted(further_file.systems_in(study) - systems_before)):
        return f" from {file.name}"
    noun = "system" if len(new) == 1 else "systems"
    return f" from {file.name}, with the new {noun} {listed([repr(each) for each in new], 8)}"


def _offer_the_work(
    study: Study, raters: int, chosen: Sequence[Pair], new: _NewPairs
) -> Counter[int]:
    """Return how many ratings of each pair the new places and the new pairs come to."""
    more = offers.offer_places(study, raters, panel_size=study.panel_size) if raters else Counter()
    if chosen:
        offers.offer_to_raters(study, chosen)
    dealing.store_marks(new.undealt)
    return more + offers.offer_pairs(study, new.undealt, panel_size=study.panel_size + raters)


def _want_the_work(
    study: Study, more: Counter[int], chosen: Sequence[Pair], new: _NewPairs
) -> None:
    quotas.resume(study, [pair.pk for pair in new.resumed])
    offers.open_places(study, more)
    quotas.ask_once_more(study, [pair.pk for pair in chosen])
    study.pairs.filter(kind=Pair.Kind.SPARE, quota__wanted__gt=0).update(kind=Pair.Kind.DRAWN)
    update_each(Pair, ["held_out"], [(True, pk) for pk in new.held_out])


def _record(
    study: Study, summary: str, raters: int, of_chosen_pairs: bool, cases: set[str], by: Actor
) -> Extension:
    earlier = study.extensions.last()
    if knows_the_debrief(study) and AFTER_THE_DEBRIEF not in study.caveats:
        study.caveats = [*study.caveats, AFTER_THE_DEBRIEF]
        study.save(update_fields=["caveats"])
    record(study, by, summary)
    return study.extensions.create(
        summary=summary,
        raters=raters,
        of_chosen_pairs=of_chosen_pairs,
        after_ratings=_could_see_a_result(study),
        cases=_without_those_seen(study, [*cases, *(earlier.cases if earlier else ())]),
    )


def spare_pairs(study: Study) -> int:
    """How many can be added without a further file."""
    return len(_set_aside(study)) + len(_drawable_spares(study, Random(0)))


def check_request(study: Study, pairs: int | None, raters: int, *, is_empty: bool) -> None:
    if study.simulated:
        raise UserError("This study's raters are simulated. Copy it to have people rate it.")
    if (pairs is not None and pairs < 0) or raters < 0:
        raise UserError("A study can only grow: the numbers of pairs and raters must be above 0.")
    if is_empty:
        raise UserError("Say what to add: pairs, raters, a file, or one more rater for some pairs.")
    if study.panel_size + raters > MAX_RATERS:
        raise UserError(f"A panel can have {MAX_RATERS:,} raters at most.")


def _could_see_a_result(study: Study) -> bool:
    """Before the first look, a plan's limits still hold for a larger panel."""
    if study.rounds_state == Study.Rounds.RUNNING:
        return study.looks.exists()
    return listing.has_ratings(study)


def _without_those_seen(study: Study, cases: Iterable[str]) -> list[str]:
    """A case with two ratings has entered the gap, and may have swayed the choice to go on."""
    rated = study.assignments.without_training().rated().filter(occasion=1)
    by_pair = rated.values_list("pair__cluster", "pair").annotate(n=Count("pk")).filter(n__gt=1)
    return sorted(set(cases) - {case for case, *_ in by_pair})


def knows_the_debrief(study: Study) -> bool:
    """Whether any current rater has read it."""
    current = study.raters.filter(status=Rater.Status.ACTIVE, excluded_at=None)
    return bool(study.debrief) and current.exclude(confirmed_at=None).exists()


def pairs_named(study: Study, name: str) -> QuerySet[Pair]:
    """By its own name, or else by that of its case or of one of its responses."""
    drawn = study.drawn_pairs.only("study", "domain").order_by("pk")
    found = drawn.filter(key=name) or drawn.filter(Q(cluster=name) | Q(responses__key=name))
    if not found:
        raise UserError(f"The study rates no {study.noun} or case called '{name}'.")
    return found


def _choose_pairs(
    study: Study, count: int | None, shared: int | None, *, of_a_file: bool
) -> _NewPairs:
    """Those that a stop set aside come first. Nothing is stored."""
    design, waiting = study.design, _set_aside(study)
    planned = [] if of_a_file else waiting[:count]
    drawn = _draw_spares(study, count, len(planned), of_a_file=of_a_file)
    pairs = dealing.marked_pairs(study.pairs.all())
    by_key, last = {pair.key: pair for pair in pairs}, max(pair.order for pair in pairs)
    known = {pair.cluster for pair in set(pairs) - set(waiting) if pair.kind == Pair.Kind.DRAWN}
    split = known | {pair.cluster for pair in pairs if pair.order}
    new = planned + [by_key[key] for key in drawn]
    if shared is None:
        shared = 0 if design.raters_per_pair > 1 and not design.shared else len(new)
        shared = shared * design.shared // design.pairs if design.require else shared
    if not 0 <= shared <= len(new):
        raise UserError(f"Of {len(new)} new {study.noun}s, {shared} cannot be shared.")
    for order, key in enumerate(drawn, start=last + 1):
        by_key[key].order = order
    resumed = [pair for pair in new if pair.kind == Pair.Kind.DRAWN]
    undealt = [pair for pair in new if pair.kind != Pair.Kind.DRAWN]
    for pair in undealt:
        pair.shared = shared > 0 and pair.order <= new[shared - 1].order
    unsplit = [pair for pair in new if pair.cluster not in split]
    held_out = held_out_among(unsplit, study.holdout, design)
    cases = {pair.cluster for pair in new} - known
    return _NewPairs(resumed, undealt, cases, [p.pk for p in pairs if p.cluster in held_out])


def _set_aside(study: Study) -> list[Pair]:
    """The planned pairs after the last look's, which a stop left short of ratings, in order."""
    if study.rounds_state in (Study.Rounds.NONE, Study.Rounds.RUNNING):
        return []
    is_short = Q(kind=Pair.Kind.SPARE) | Q(quota__waived__gt=0)
    after = (quotas.looked_at(study) + 1, study.design.last_in_rounds)
    found = dealing.marked_pairs(study.pairs.filter(is_short, order__range=after))
    used = cases_used_by_relatives(study)
    return sorted((pair for pair in found if pair.cluster not in used), key=lambda p: p.order)


def _drawable_spares(study: Study, rng: Random, *, of_a_file: bool = False) -> dict[str, str]:
    """The domain of each, by key. With rounds, a case has only one pair."""
    design, used = study.design, cases_used_by_relatives(study)
    spares = study.pairs.filter(
        kind=Pair.Kind.BEING_ADDED if of_a_file else Pair.Kind.SPARE, order=0
    )
    if design.rounds and not design.drawn_by:
        spares = spares.exclude(cluster__in=study.pairs.filter(order__gt=0).values("cluster"))
    domains = {
        key: domain
        for key, domain, case in spares.values_list("key", "domain", "cluster")
        if design.draws_from(domain) and (of_a_file or case not in used)
    }
    if not design.rounds or design.drawn_by:
        return domains
    cases = dict(spares.values_list("key", "cluster"))
    return one_for_each_case(domains, cases, rng, dealing.systems_by_pair(study))


def _draw_spares(study: Study, count: int | None, have: int, *, of_a_file: bool) -> list[str]:
    """Cases that the study does not have yet come first: they tell the most."""
    rng = Random(f"{study.design.seed}:{study.extensions.count()}")
    domains, systems = (
        _drawable_spares(study, rng, of_a_file=of_a_file),
        dealing.systems_by_pair(study),
    )
    wanted = count - have if count else len(domains)
    if wanted > len(domains) or not wanted + have:
        more = "" if of_a_file else " Add a further file for more."
        raise UserError(f"Only {counted(len(domains) + have, study.noun)} can be added.{more}")
    if study.design.drawn_by:
        return [key for key in strata.pairs_in_order(study, study.design) if key in domains][
            :wanted
        ]
    of_known_cases = study.pairs.filter(cluster__in=study.drawn_pairs.values("cluster"))
    known = set(of_known_cases.values_list("key", flat=True))
    unseen = {key: domain for key, domain in domains.items() if key not in known}
    rest = {key: domain for key, domain in domains.items() if key in known}
    drawn = draw(unseen, wanted, rng, systems, how=study.design.draw)
    return drawn + draw(rest, wanted - len(drawn), rng, systems, how=study.design.draw)


def _reopen(study: Study, by: Actor) -> None:
    if study.rounds_state == Study.Rounds.STOPPED:
        study.rounds_state = Study.Rounds.EXTENDED  # so that no withdrawn look resumes the plan
        study.save(update_fields=["rounds_state"])
    if study.state == Study.State.CLOSED:
        changing.change_state(study=study, state=Study.State.OPEN, by=by)
    workloads.deal_and_tell(study, by)


def require_rounds_over(study: Study) -> None:
    if study.rounds_state == Study.Rounds.RUNNING:
        raise UserError(
            "The planned rounds are still running, and add their own cases. "
            "Wait for the study to stop, or end its plan first."
        )
