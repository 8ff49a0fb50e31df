"""An import: files that wait while a researcher checks how they are read."""

import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone


def held_code() -> str:
    return secrets.token_hex(16)


class Import(models.Model):
    """It is for its owner alone, on the page at its `address`."""

    code = models.CharField(max_length=32, unique=True, default=held_code)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    address = models.TextField()
    used_at = models.DateTimeField(default=timezone.now)

    fields = models.JSONField(default=dict, help_text="What was typed, with the mapping's keys.")
    roles = models.JSONField(default=dict, help_text="Those that were chosen on the page.")
    saved_roles = models.JSONField(default=dict, help_text="Those of a saved mapping.")
    version = models.PositiveIntegerField(default=0, help_text="It counts the changes.")
    preview = models.BinaryField(default=b"", help_text="What this version gives, pickled.")

    task = models.CharField(max_length=32, blank=True, help_text="Set once it has been agreed.")
    led_to = models.TextField(blank=True, help_text="The address to which agreeing led.")

    def __str__(self) -> str:
        return self.address


class ImportFile(models.Model):
    held = models.ForeignKey(Import, models.CASCADE, related_name="files")
    field = models.CharField(max_length=50)
    name = models.TextField()
    code = models.CharField(max_length=32, default=held_code, help_text="Of its compressed parts.")

    def __str__(self) -> str:
        return self.name


class FilePart(models.Model):
    """A piece of an import's file or of a task's arguments. See `benchmark.queue.file_parts`."""

    code = models.CharField(max_length=32, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.code
