"""A judge that is run on a study's responses."""

from django.db import models

from benchmark.models import Job, JobModel
from ratings.models.study import Study


class Judge(models.Model):
    """How the `JudgeScore` rows of this name are asked for. Imported scores have no such row."""

    class Cases(models.TextChoices):
        TUNING = "tuning", "The tuning cases only"
        RATED = "rated", "Every case that people rate"
        ALL = "all", "The spare cases too"

    study = models.ForeignKey(Study, models.CASCADE, related_name="judges")
    name = models.CharField(max_length=200)
    model = models.CharField(max_length=200)
    prompt = models.TextField(blank=True)
    briefing = models.TextField(blank=True, help_text="The raters' instructions, when it began.")
    prompt_hash = models.CharField(max_length=64, help_text="Of the template, rubric and texts.")
    parameters = models.JSONField()
    cases = models.CharField(max_length=10, choices=Cases)
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    target = models.ForeignKey(JobModel, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_judge_a_name")]

    def __str__(self) -> str:
        return self.name
