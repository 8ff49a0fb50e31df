"""How raters leave a study or its analysis."""

from django.db import transaction
from django.utils import timezone

from benchmark.core.errors import UserError
from ratings import links, mail, shares
from ratings.audit_log import Actor, record
from ratings.models import Mail, Rater, Rating, Study
from ratings.reports import forget_report


def leave(rater: Rater, status: str) -> None:
    """End the rater's part. What they have not rated goes to the first reserve who can take it."""
    with shares.locked(rater.study):
        # This waits for a rating that they are submitting, and refuses any later one.
        rater.status = status
        rater.save(update_fields=["status"])
        rater.mails.filter(sent_at=None).delete()
        shares.release(rater)
        for successor in shares.fill_places(rater.study):
            mail.queue(successor, Mail.Kind.MORE_WORK)


def mark_dropped(*, rater: Rater, by: Actor) -> None:
    with shares.locked(rater.study):
        rater.refresh_from_db()
        if rater.status != Rater.Status.ACTIVE or rater.finished_at:
            raise UserError(f"{rater} has no work left to pass on.")
        leave(rater, Rater.Status.DROPPED)
        record(rater.study, by, f"Marked {rater} as dropped out")


def spread_freed_work(*, study: Study, by: Actor) -> int:
    """Give dropouts' pairs to the current raters, and return how many could be placed."""
    with shares.locked(study):
        added = shares.spread_over_raters(study)
        for rater, count in added.items():
            mail.queue(rater, Mail.Kind.MORE_WORK)
            record(study, by, f"Gave {rater} {count} more to rate")
    return sum(added.values())


def withdraw(*, rater: Rater, delete_ratings: bool, erase_details: bool) -> None:
    with shares.locked(rater.study):
        rater.status = Rater.Status.WITHDRAWN
        rater.save(update_fields=["status"])
        if delete_ratings:
            Rating.objects.filter(assignment__rater=rater).delete()
            rater.assignments.update(version=0)
            forget_report(study=rater.study)
        leave(rater, Rater.Status.WITHDRAWN)
        record(rater.study, rater, "Withdrew" + ", and had their ratings deleted" * delete_ratings)
        if erase_details:
            erase(rater=rater, by=rater)


def erase(*, rater: Rater, by: Actor) -> None:
    """Remove all that could identify the rater, comments too. Their scores stay, by pseudonym."""
    with shares.locked(rater.study):
        rater.refresh_from_db()
        if rater.status == Rater.Status.APPLIED:
            rater.status = Rater.Status.DECLINED
        elif rater.status == Rater.Status.ACTIVE and not rater.finished_at:
            leave(rater, Rater.Status.DROPPED)
        rater.name = rater.email = rater.prolific_pid = rater.prolific_session_hash = ""
        rater.answers, rater.erased_at = [], timezone.now()
        rater.save()
        rater.mails.all().delete()
        rater.assignments.update(draft={})
        Rating.objects.filter(assignment__rater=rater).update(comment="")
        links.revoke(rater=rater, by=by)
        record(rater.study, by, f"Erased the personal data of {rater}")


def exclude(*, rater: Rater, reason: str, by: Actor) -> None:
    """Leave the rater out of the main analysis. Nothing is deleted, and no work moves."""
    if not reason.strip():
        raise UserError("Give a reason for the exclusion: it goes into the report.")
    with transaction.atomic():
        rater.excluded_at, rater.exclusion_reason = timezone.now(), reason.strip()
        rater.save(update_fields=["excluded_at", "exclusion_reason"])
        record(rater.study, by, f"Excluded {rater}: {rater.exclusion_reason}")


def include(*, rater: Rater, by: Actor) -> None:
    with transaction.atomic():
        rater.excluded_at, rater.exclusion_reason = None, ""
        rater.save(update_fields=["excluded_at", "exclusion_reason"])
        record(rater.study, by, f"Undid the exclusion of {rater}")
