"""How raters leave a study, a panel or the analysis."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from benchmark.core.errors import UserError
from benchmark.core.rubric.model import TEXT
from ratings.core.sheet import without_keys
from ratings.judges import raters_words
from ratings.models import Assignment, Mail, Rater, Rating
from ratings.models.people import without_personal_data
from ratings.raters import links, mail, prolific
from ratings.raters.workloads import deal_and_tell
from ratings.reports import forget_report
from ratings.safeguards.audit_log import Actor, record
from ratings.safeguards.erasure import personal_data_erased
from ratings.safeguards.study_lock import locked
from ratings.work import progress, shares, training
from ratings.work.withdrawn_looks import withdraw_looks


def leave(rater: Rater, status: str) -> None:
    """End the rater's part. What they have not rated goes to the first reserve who can take it."""
    with locked(rater.study):
        # This waits for a rating that they are submitting, and refuses any later one.
        rater.status = status
        rater.save(update_fields=["status"])
        rater.mails.filter(sent_at=None).delete()
        deal_and_tell(rater.study)


def mark_dropped(*, rater: Rater, by: Actor) -> None:
    with locked(rater.study):
        rater.refresh_from_db()
        if rater.status != Rater.Status.ACTIVE or rater.finished_at:
            raise UserError(f"{rater} has no work left to pass on.")
        record(rater.study, by, f"Marked {rater} as dropped out")
        was_under_way = rater.briefed_at is not None
        leave(rater, Rater.Status.DROPPED)
        if was_under_way:
            mail.queue(rater, Mail.Kind.NO_MORE_WORK)


def can_be_reinstated(rater: Rater) -> bool:
    return rater.status == Rater.Status.DROPPED and not rater.erased_at


def reinstate(*, rater: Rater, by: Actor) -> None:
    """A dropout goes on with what nobody has taken over. Their links work as before."""
    with locked(rater.study):
        rater.refresh_from_db()
        if not can_be_reinstated(rater):
            raise UserError(f"{rater} has not dropped out, or their details are erased.")
        rater.status, rater.active_at, rater.prolific_code = Rater.Status.ACTIVE, timezone.now(), ""
        if not rater.qualified_at:  # their training went when they left, so it begins again
            training.forget(rater)
            rater.briefed_at = None
        rater.save(update_fields=["status", "active_at", "briefed_at", "prolific_code"])
        Rater.objects.filter(pk=rater.pk).update(given_up_at=None)
        shares.take_back(rater)
        deal_and_tell(rater.study, by, but=[rater])
        mail.tell(rater, Mail.Kind.MORE_WORK, f"Reinstated {rater}", by)


def withdraw(*, rater: Rater, delete_ratings: bool, erase_details: bool, by: Actor) -> None:
    """By the rater, or by a researcher whom they asked. Deleting reaches linked studies too."""
    for part in every_part_of(rater) if delete_ratings else [rater]:
        _withdraw_from_one(part, delete_ratings, by=part if isinstance(by, Rater) else by)
    if erase_details:
        erase(rater=rater, by=by)


def _withdraw_from_one(rater: Rater, delete_ratings: bool, by: Actor) -> None:
    with locked(rater.study):
        prolific.keep_given_codes(Rater.objects.filter(pk=rater.pk))
        rater.refresh_from_db(fields=["prolific_code"])
        rater.status = Rater.Status.WITHDRAWN
        rater.save(update_fields=["status"])
        news = (
            f"Withdrew {rater}, deleting their ratings" if delete_ratings else f"Withdrew {rater}"
        )
        record(rater.study, by, news)
        if delete_ratings:
            rater.finished_at, rater.ratings_deleted_at = None, timezone.now()
            rater.save(update_fields=["finished_at", "ratings_deleted_at"])
            withdraw_looks(rater, because=f"the scores of {rater} were deleted")
            _erase_what_derives_from(rater)
            Rating.objects.filter(assignment__rater=rater).delete()
            Assignment.with_offers.filter(rater=rater).update(version=0, draft={})
            forget_report(study=rater.study)
        leave(rater, Rater.Status.WITHDRAWN)


def every_part_of(rater: Rater) -> list[Rater]:
    """The same person in each of the linked studies, this one first."""
    found = [rater]
    for known in found:
        linked = Rater.objects.filter(Q(earlier=known) | Q(later=known))
        found += linked.exclude(pk__in=[each.pk for each in found]).distinct()
    return found


def erase(*, rater: Rater, by: Actor) -> None:
    """Remove all that could identify the rater, their words too. Scores stay, by pseudonym."""
    with locked(rater.study):
        rater.refresh_from_db()
        if rater.status == Rater.Status.APPLIED:
            rater.status = Rater.Status.DECLINED
        elif rater.status == Rater.Status.ACTIVE and not rater.finished_at:
            leave(rater, Rater.Status.DROPPED)
        prolific.bar_from_returning(rater)
        for field, value in without_personal_data().items():
            setattr(rater, field, value)
        rater.save()
        rater.mails.all().delete()
        Assignment.with_offers.filter(rater=rater).update(draft={})
        _erase_what_derives_from(rater)
        Rating.objects.filter(assignment__rater=rater).update(comment="")
        _erase_free_text(rater)
        links.revoke(rater=rater, by=by)
        record(rater.study, by, f"Erased the personal data of {rater}")
    for same_person in Rater.objects.filter(Q(earlier=rater) | Q(later=rater), erased_at=None):
        erase(rater=same_person, by=by)


def _erase_what_derives_from(rater: Rater) -> None:
    raters_words.erase_derived_texts(rater)
    transaction.on_commit(lambda: personal_data_erased.send(sender=Rater))


def _erase_free_text(rater: Rater) -> None:
    if keys := {question.key for question in rater.study.rubric.of_type(TEXT)}:
        ratings = list(Rating.objects.filter(assignment__rater=rater).only("scores"))
        for rating in ratings:
            rating.scores = without_keys(rating.scores, keys)
        Rating.objects.bulk_update(ratings, ["scores"], 200)


def set_expertise(*, rater: Rater, expertise: Sequence[str], by: Actor) -> None:
    """Until they start, a rater can move to another panel."""
    with locked(rater.study):
        rater.refresh_from_db()
        if rater.briefed_at:
            raise UserError(f"{rater} has started rating, so they stay on their panel.")
        rater.expertise, rater.has_share = list(expertise), False
        rater.save(update_fields=["expertise", "has_share"])
        own = Assignment.with_offers.filter(rater=rater)
        rater.study.places.filter(share__in=own.values("share")).update(awaited=True)
        shares.release(rater)
        record(rater.study, by, f"Set the expertise of {rater}: {', '.join(expertise) or 'none'}")
        deal_and_tell(rater.study)


def exclude(*, rater: Rater, reason: str, by: Actor) -> None:
    """Leave the rater out of the main analysis, and ask no more of them. Nothing is deleted."""
    if not reason.strip():
        raise UserError("Give a reason for the exclusion: it goes into the report.")
    with locked(rater.study):
        had_work = progress.unfinished_raters(rater.study).filter(pk=rater.pk).exists()
        rater.excluded_at, rater.exclusion_reason = timezone.now(), reason.strip()
        rater.save(update_fields=["excluded_at", "exclusion_reason"])
        record(rater.study, by, f"Excluded {rater}: {rater.exclusion_reason}")
        withdraw_looks(rater, because=f"{rater} was excluded")
        deal_and_tell(rater.study, by)
        if had_work:
            mail.tell(rater, Mail.Kind.NO_MORE_WORK, f"Asked for no more from {rater}", by)


def include(*, rater: Rater, by: Actor) -> None:
    """Their ratings count again, and copies that nobody has begun are taken back."""
    with locked(rater.study):
        rater.refresh_from_db()
        if not rater.excluded_at:
            return
        prolific.keep_given_codes(Rater.objects.filter(pk=rater.pk))
        rater.excluded_at, rater.exclusion_reason = None, ""
        rater.save(update_fields=["excluded_at", "exclusion_reason"])
        record(rater.study, by, f"Undid the exclusion of {rater}")
        withdraw_looks(rater, because=f"the exclusion of {rater} was undone")
        if rater.status == Rater.Status.ACTIVE and rater.route not in shares.FIXED_TASKS:
            shares.take_back(rater)
        deal_and_tell(rater.study, by, but=[rater])
        if progress.unfinished_raters(rater.study).filter(pk=rater.pk).exists():
            mail.tell(rater, Mail.Kind.MORE_WORK, f"Gave more work to {rater}", by)
