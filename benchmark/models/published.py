from django.db import models


class PublishedScore(models.Model):
    """A row of a leaderboard that others published. Scores are 0-1, by column."""

    model = models.CharField(max_length=200, unique=True)
    family = models.CharField(max_length=200, blank=True)
    scores = models.JSONField()

    def __str__(self) -> str:
        return self.model
