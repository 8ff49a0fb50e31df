from django.conf import settings
from django.db import models
from django.utils import timezone

from benchmark.models.leased import LeasedWork


class Backup(models.Model):
    """A note that a backup was written, for the status page."""

    made_at = models.DateTimeField(auto_now_add=True)
    path = models.TextField()
    size = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return self.path


class SentForm(models.Model):
    """A researcher's form that has acted, or is acting. See `form_guard/once.py`."""

    digest = models.CharField(max_length=64, unique=True)
    sent_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    answer = models.BinaryField(null=True, help_text="Encrypted with a key that is not stored.")

    def __str__(self) -> str:
        return self.digest


class HeavyRequest(models.Model):
    """A request that a process of its own is answering. See `heavy_requests/`."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    title = models.CharField(max_length=100)
    step = models.CharField(max_length=100, default="Starting")
    percent = models.PositiveSmallIntegerField(null=True)
    cancelled = models.BooleanField(default=False)
    seen_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title


class LinkSeries(models.Model):
    """A researcher's links are signed with its number, so raising it ends them all."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.number)


class AccountMail(LeasedWork):
    """A mail to a researcher. Its link is made as it is sent, and is never stored."""

    class Kind(models.TextChoices):
        PASSWORD = "password", "Password link"
        TEST = "test", "Test mail"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    asked_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} for {self.user}"
