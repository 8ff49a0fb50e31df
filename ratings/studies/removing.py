"""Putting a study away: deleting one that has no ratings, and archiving any."""

from django.db import transaction
from django.db.models import Q

from benchmark.core.errors import UserError
from benchmark.models import Job
from benchmark.queue import jobs
from benchmark.queue.tasks import task
from ratings.models import Guidance, Invitation, Mail, Rater, Rating, Study
from ratings.models.people import without_personal_data
from ratings.safeguards.audit_log import Actor, record
from ratings.safeguards.erasure import personal_data_erased
from ratings.safeguards.study_lock import locked
from ratings.studies import changing, making


def holds_any_work(study: Study) -> bool:
    """Practice and skipped pairs count: they are somebody's work."""
    return Rating.objects.filter(assignment__study=study).exists()


def require_no_ratings(study: Study) -> None:
    if holds_any_work(study):
        raise UserError(f"The study {study.slug} has ratings, so it can only be archived.")


@task("Deleting a study", subject="study")
def delete_study(*, study: Study, by: Actor) -> None:
    """Delete it for good, with its raters and its judges' scores. Linked studies stay.

    It is gone for everyone at once. Its rows are then cleared away in short transactions.
    """
    with locked(study):
        # This waits for a rater who is submitting.
        study.raters.update(status=Rater.Status.WITHDRAWN, **without_personal_data())
        require_no_ratings(study)
        _stop_judges(study)
        _unlink(study, by)
        for model in (Invitation, Mail):
            model.objects.filter(rater__study=study).delete()
        making.hide_for_good(study)
    making.discard(Study.objects.filter(pk=study.pk))
    transaction.on_commit(lambda: personal_data_erased.send(sender=Study, keep_backups=True))


def archive_study(*, study: Study, by: Actor) -> None:
    """Close it, and take it out of the lists. A draft stays a draft, since nobody has seen it."""
    with locked(study):
        study.refresh_from_db()
        if study.state != Study.State.DRAFT:
            changing.change_state(study=study, state=Study.State.CLOSED, by=by)
        changing.set_archived(study=study, archived=True, by=by)


def _stop_judges(study: Study) -> None:
    drafts = Guidance.objects.filter(judge__study=study)
    its_own = Q(pk__in=study.judges.run_here().values("job")) | Q(pk__in=drafts.values("job"))
    for job in Job.objects.filter(its_own).order_by("pk"):
        jobs.abandon(job)


def _unlink(study: Study, by: Actor) -> None:
    """A rater who came through this study to a later one is linked to who they were before it."""
    for linked in filter(None, [study.follows, *study.sequels.all()]):
        record(linked, by, f"Deleted the linked study {study.slug}")
    carried = list(Rater.objects.filter(earlier__study=study).values_list("pk", "earlier__earlier"))
    study.raters.update(earlier=None)
    for later, earlier in carried:
        Rater.objects.filter(pk=later).update(earlier=earlier)
