"""Mail to raters. The outbox is in the database, and a Celery task empties it."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Count, F, Max, Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from benchmark.core.errors import UserError
from ratings import links, progress, shares
from ratings.audit_log import Actor, record
from ratings.core.addresses import read_addresses
from ratings.core.blinding import without_names
from ratings.models import Invitation, Mail, Rater, Study

logger = logging.getLogger(__name__)

ATTEMPTS = 6
AUTOMATIC_REMINDERS = 2
SUBJECTS: dict[str, str] = {
    Mail.Kind.INVITATION: "Your link",
    Mail.Kind.REMINDER: "Reminder",
    Mail.Kind.MORE_WORK: "Ready for you",
}


def queue(rater: Rater, kind: str) -> bool:
    """Say whether it will be sent. It waits until the study is open."""
    if not (settings.MEDLEY_SENDS_MAIL and rater.email):
        return False
    if kind != Mail.Kind.INVITATION and not _working_link(rater):
        return False  # a mail must not undo a revocation or an expiry
    if not rater.mails.exclude(due_at=None).exists():
        rater.mails.create(kind=kind)
    return True


def remind(*, rater: Rater, by: Actor) -> None:
    unfinished = progress.unfinished_raters(rater.study).filter(pk=rater.pk).exists()
    if not (unfinished and queue(rater, Mail.Kind.REMINDER)):
        raise UserError(
            f"No reminder can go to {rater}: that needs a mail server, an address, "
            "a link that works and something left to rate."
        )
    record(rater.study, by, f"Reminded {rater}")


def queue_reminders() -> None:
    """Remind those who have been quiet, and have had no mail, for the study's number of days."""
    for study in Study.objects.filter(state=Study.State.OPEN).exclude(remind_after_days=None):
        quiet = progress.stalled_raters(study).annotate(
            reminders=Count("mails", filter=Q(mails__kind=Mail.Kind.REMINDER)),
            last_mail=Max("mails__sent_at"),
        )
        due = quiet.filter(
            reminders__lt=AUTOMATIC_REMINDERS, last_mail__lt=progress.quiet_since(study)
        )
        for rater in due:
            with shares.locked(study):
                queue(rater, Mail.Kind.REMINDER)


def due_mail() -> QuerySet[Mail]:
    return Mail.objects.filter(due_at__lte=timezone.now(), rater__study__state=Study.State.OPEN)


def send_due() -> None:
    for mail in due_mail().select_related("rater__study").order_by("pk"):
        # Moving the due time is the claim: if this process dies, the mail falls due again.
        retry_at = timezone.now() + timedelta(minutes=3**mail.attempts)
        unchanged = Mail.objects.filter(pk=mail.pk, attempts=mail.attempts)
        if unchanged.update(due_at=retry_at, attempts=F("attempts") + 1):
            _send(mail, retry_at if mail.attempts + 1 < ATTEMPTS else None)


def _send(mail: Mail, retry_at: datetime | None) -> None:
    earlier = _working_link(mail.rater)
    invitation, address = links.issue(
        mail.rater, expires_at=earlier.expires_at if earlier else None
    )
    outcome = Mail.objects.filter(pk=mail.pk)
    try:
        _message(mail, address, invitation.expires_at).send()
    except (OSError, ValueError) as error:
        # The server's own words may hold the address, so only the kind of failure is kept.
        cause = f"{type(error).__name__} {getattr(error, 'smtp_code', '')}".strip()
        logger.warning("Mail %s was not sent: %s", mail.pk, cause)
        with transaction.atomic():
            invitation.delete()
            outcome.update(due_at=retry_at, error=cause)
    else:
        outcome.update(due_at=None, sent_at=timezone.now(), error="")


def _message(mail: Mail, address: str, expires_at: datetime | None) -> EmailMessage:
    rater, study = mail.rater, mail.rater.study
    title = " ".join(without_names(study.title, study.hidden_names).split())
    body = render_to_string(
        "ratings/mail.txt",
        {
            "kind": mail.kind,
            "name": rater.name,
            "title": title,
            "reserve": not rater.has_share,
            "left": rater.assignments.filter(version=0).exclude(share=None).count(),
            "unit": study.unit,
            "address": address,
            "expires_at": expires_at,
            "contact": without_names(study.contact, study.hidden_names),
        },
    )
    subject = f"{SUBJECTS[mail.kind]}: {title}"
    return EmailMessage(subject, body, to=[rater.email], reply_to=_reply_to(study))


def _reply_to(study: Study) -> list[str]:
    try:
        return [address.email for address in read_addresses(study.contact)]
    except UserError:
        return []  # the contact may be a name or a telephone number


def _working_link(rater: Rater) -> Invitation | None:
    return next((link for link in rater.invitations.order_by("-pk") if link.works), None)
