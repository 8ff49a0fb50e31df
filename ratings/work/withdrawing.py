"""Taking back work when a study stops, and looks when a rater no longer counts."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from ratings.models import Assignment, Pair, Rater, Study
from ratings.safeguards.audit_log import SYSTEM, record
from ratings.work import shares


def withdraw_work(study: Study, pairs: QuerySet[Pair]) -> None:
    """Ask for these pairs no more, unless a rater has begun one. One in hand can still be sent."""
    list(study.raters.select_for_update(no_key=True).values("pk"))  # waits for ratings on their way
    left = study.assignments.without_training().unrated().filter(pair__in=pairs)
    drafts = left.exclude(draft={}).values_list("pk", "draft")
    begun = [pk for pk, draft in drafts if draft.get("entries") or draft.get("comment")]
    left.exclude(pk__in=begun).update(withdrawn=True)
    shares.number_the_turns(study, study.raters.filter(assignments__in=begun).distinct())


def restore_work(study: Study, pairs: QuerySet[Pair]) -> set[Rater]:
    """Ask for these pairs again. Return the raters who get any back."""
    withdrawn = Assignment.with_withdrawn.filter(study=study, pair__in=pairs, withdrawn=True)
    raters = set(shares.working_raters(study).filter(pk__in=withdrawn.values("rater")))
    _free_those_of_fixed_tasks(study, withdrawn)
    withdrawn.update(withdrawn=False)
    shares.number_the_turns(study, raters)
    return raters


def _free_those_of_fixed_tasks(study: Study, withdrawn: QuerySet[Assignment]) -> None:
    """Someone from Prolific was told that they had finished, and has gone."""
    theirs = withdrawn.filter(rater__route__in=shares.FIXED_TASKS)
    theirs.filter(Q(occasion=2) | Q(replaced=True)).delete()
    shares.vacate(study, list(theirs.all()))


def withdraw_looks(rater: Rater, *, because: str) -> None:
    """From the first that the rater's ratings belong in. They stay on record, and are taken again.

    Call it under the study's lock, while the ratings are still stored.
    """
    study = Study.objects.get(pk=rater.study_id)
    rated = rater.assignments.without_training().rated().filter(pair__order__gt=0)
    first = rated.order_by("pair__order").values_list("pair__order", flat=True).first()
    if first is None:
        return
    looks = study.looks.current().filter(number__gte=study.design.round_of(first))
    touched = [look for look in looks if _changes(rater, look.raters)]
    for look in looks.filter(number__gte=touched[0].number) if touched else ():
        look.withdrawn_at, look.withdrawn_because = timezone.now(), because
        look.save(update_fields=["withdrawn_at", "withdrawn_because"])
        record(study, SYSTEM, f"Withdrew {look}, to compute it again: {because}")
    if touched and study.rounds_state == Study.Rounds.STOPPED:
        Study.objects.filter(pk=study.pk).update(rounds_state=Study.Rounds.RUNNING)


def _changes(rater: Rater, counted: list[str]) -> bool:
    """A rater who is out changes the looks that counted them; one who is in, those that did not."""
    is_out = bool(rater.excluded_at or rater.ratings_deleted_at)
    return (rater.pseudonym in counted) == is_out
