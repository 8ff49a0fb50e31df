"""Raters, their consent, their links and their mail."""

from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from benchmark.models.tasks import OutgoingMail
from ratings.models.study import ConsentVersion, Study, random_code


def without_personal_data() -> dict[str, Any]:
    """A rater's fields as erasure leaves them."""
    texts = dict.fromkeys(("name", "email", "prolific_pid", "prolific_session_hash"), "")
    return {**texts, "answers": [], "other_applications": [], "erased_at": timezone.now()}


class Rater(models.Model):
    class Route(models.TextChoices):
        LINK = "link"
        EMAIL = "email", "E-mail"
        APPLICATION = "application"
        PROLIFIC = "prolific"
        SIMULATED = "simulated"
        IMPORTED = "imported", "Imported ratings"

    class Status(models.TextChoices):
        APPLIED = "applied"
        ACTIVE = "active"
        DECLINED = "declined", "Not accepted"
        SCREENED_OUT = "screened_out"
        NOT_QUALIFIED = "not_qualified"
        DROPPED = "dropped", "Dropped out"
        WITHDRAWN = "withdrawn"
        IMPORTED = "imported"

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    number = models.PositiveIntegerField()
    # In the rater's addresses, so that two who share a browser never act as each other.
    code = models.CharField(max_length=16, unique=True, default=random_code)
    route = models.CharField(max_length=12, choices=Route)
    status = models.CharField(max_length=15, choices=Status, default=Status.ACTIVE)
    has_share = models.BooleanField(default=False)
    expertise = models.JSONField(default=list)
    earlier = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="later",
        help_text="The same person, in the study that this one follows.",
    )

    # Personal data, which erasure clears.
    name = models.CharField(max_length=200, blank=True)
    email = models.EmailField(blank=True)
    answers = models.JSONField(default=list)
    other_applications = models.JSONField(default=list)
    prolific_pid = models.CharField(max_length=64, blank=True)
    prolific_session_hash = models.CharField(max_length=64, blank=True)
    erased_at = models.DateTimeField(null=True, blank=True)

    prolific_code = models.CharField(max_length=40, blank=True, help_text="Once it was given.")
    created_at = models.DateTimeField(default=timezone.now)
    consent_version = models.PositiveIntegerField(default=0)
    screened_at = models.DateTimeField(null=True, blank=True)
    briefed_at = models.DateTimeField(null=True, blank=True)
    qualified_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    confirmed_at = models.DateTimeField(null=True, blank=True, help_text="Before the debrief.")
    ratings_deleted_at = models.DateTimeField(null=True, blank=True)
    active_at = models.DateTimeField(default=timezone.now)
    given_up_at = models.DateTimeField(
        null=True, blank=True, help_text="Since then the study expects no more of them."
    )

    excluded_at = models.DateTimeField(null=True, blank=True)
    exclusion_reason = models.TextField(blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_rater_a_number"),
            models.UniqueConstraint(
                fields=["study", "email"], condition=~Q(email=""), name="one_rater_an_address"
            ),
            models.UniqueConstraint(
                fields=["study", "prolific_pid"],
                condition=~Q(prolific_pid=""),
                name="one_rater_a_prolific_id",
            ),
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def has_confirmed(self) -> bool:
        """Work that was given to them afterwards needs confirming in its turn."""
        return bool(
            self.confirmed_at and self.finished_at and self.confirmed_at >= self.finished_at
        )

    @property
    def pseudonym(self) -> str:
        """The rater's only name in exports, reports and the audit log."""
        prefixes: dict[str, str] = {self.Route.SIMULATED: "sim", self.Route.IMPORTED: "imported"}
        return f"{prefixes.get(self.route, 'R')}{self.number:02d}"


class Consent(models.Model):
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="consents")
    version = models.ForeignKey(ConsentVersion, models.CASCADE, related_name="consents")
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rater", "version"], name="one_consent")]

    def __str__(self) -> str:
        return f"consent at {self.given_at:%Y-%m-%d %H:%M}"


class Invitation(models.Model):
    """A personal link. Only its hash is kept, so a reminder carries a further link."""

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="invitations")
    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"link made at {self.created_at:%Y-%m-%d %H:%M}"

    @property
    def works(self) -> bool:
        return not self.revoked_at and not (self.expires_at and self.expires_at <= timezone.now())


class Mail(OutgoingMail):
    """A mail to a rater."""

    class Kind(models.TextChoices):
        INVITATION = "invitation"
        REMINDER = "reminder"
        MORE_WORK = "more_work"
        NO_MORE_WORK = "no_more_work"

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="mails")
    kind = models.CharField(max_length=12, choices=Kind)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.kind


class FormUse(models.Model):
    """One use of a rate-limited form, under a keyed hash of the visitor's address."""

    key = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"attempt at {self.at:%H:%M}"
