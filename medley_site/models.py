from django.db import models


class Backup(models.Model):
    """A note that a backup was written, for the status page."""

    made_at = models.DateTimeField(auto_now_add=True)
    path = models.TextField()
    size = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return self.path
