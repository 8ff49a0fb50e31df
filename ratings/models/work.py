"""Who rates what, and what they said."""

from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from ratings.models.people import Rater
from ratings.models.study import Pair, Response, Study, random_code


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def training(self) -> "AssignmentQuerySet":
        return self.filter(share=None)

    def without_training(self) -> "AssignmentQuerySet":
        return self.exclude(share=None)

    def unrated(self) -> "AssignmentQuerySet":
        return self.filter(version=0)

    def rated(self) -> "AssignmentQuerySet":
        return self.filter(version__gt=0)

    def usable(self) -> "AssignmentQuerySet":
        """Those whose rating counts in the report."""
        return self.rated().filter(~_is_skipped(), ~_is_by(excluded_at__isnull=False))

    def planned(self) -> "AssignmentQuerySet":
        """Those on which the study counts: each has a usable rating, or is expected to get one."""
        return self._counted().filter(~_is_skipped(), ~_is_by(excluded_at__isnull=False))

    def wasted(self, since: datetime | None) -> "AssignmentQuerySet":
        """Those that were skipped, or whose rater was excluded, after that time."""
        found = self._counted().filter(_is_skipped() | _is_by(excluded_at__isnull=False))
        if since is None:
            return found
        return found.filter(~_is_by(excluded_at__lte=since), ~_is_skipped(created_at__lte=since))

    def towards_quotas(self) -> "AssignmentQuerySet":
        """Without repeats and imported ratings, which come on top of a pair's quota."""
        return self.filter(~_is_by(route=Rater.Route.IMPORTED), occasion=1)

    def _counted(self) -> "AssignmentQuerySet":
        is_not_given_up = Q(version__gt=0) | ~_is_by(given_up_at__isnull=False)
        return self.without_training().filter(is_not_given_up, padding=False)


def _is_by(**conditions: Any) -> Q:
    """No join, since in a count for each pair PostgreSQL would read all raters for each."""
    return Q(rater__in=Rater.objects.filter(**conditions).values("pk"))


def _is_skipped(**conditions: Any) -> Exists:
    latest = Rating.objects.filter(assignment=OuterRef("pk"), version=OuterRef("version"))
    return Exists(latest.filter(skipped=True, **conditions))


class _Listed(models.Manager["Assignment"]):
    def get_queryset(self) -> AssignmentQuerySet:
        return AssignmentQuerySet(self.model, using=self._db).filter(listed=True)


_AssignmentManager = _Listed.from_queryset(AssignmentQuerySet)


class Quota(models.Model):
    """How many usable ratings a pair should have, by the design and the researcher's decisions."""

    pair = models.OneToOneField(Pair, models.CASCADE, primary_key=True, related_name="quota")
    study = models.ForeignKey(Study, models.CASCADE, related_name="quotas")
    wanted = models.PositiveIntegerField(default=0)
    waived = models.PositiveIntegerField(default=0, help_text="What a stop took off `wanted`.")
    chosen = models.PositiveIntegerField(default=0, help_text="Times chosen for one more rater.")

    def __str__(self) -> str:
        return f"{self.wanted} wanted"


class Place(models.Model):
    """A share that the design or an extension made, and that later pairs are dealt into."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="places")
    share = models.PositiveIntegerField()
    panel = models.TextField(blank=True)
    load = models.FloatField(default=1, help_text="Relative to the other places.")
    awaited = models.BooleanField(default=True, help_text="Looks wait for it to be taken.")
    is_offer = models.BooleanField(default=False, help_text="Its extension is not stored yet.")

    def __str__(self) -> str:
        return f"place {self.share}"


class Assignment(models.Model):
    """One pair in one share. It has no rater until the share is reserved.

    `version` counts its ratings. Training has no share, and there `occasion` counts the tries.
    `padding` only fills up a paid share. `ratings.work.rule` decides which are `listed`. The others
    are offers, which only `with_offers` finds: nobody is asked for one, but it can be submitted.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments")
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="assignments")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments", null=True)
    code = models.CharField(max_length=16, unique=True, default=random_code)
    share = models.PositiveIntegerField(null=True)
    panel = models.TextField(blank=True)
    position = models.PositiveIntegerField()
    flipped = models.BooleanField(default=False)
    occasion = models.PositiveSmallIntegerField(default=1)
    attention_check = models.BooleanField(default=False)
    padding = models.BooleanField(default=False)
    listed = models.BooleanField(default=True)
    version = models.PositiveIntegerField(default=0)
    draft = models.JSONField(default=dict)

    objects = _AssignmentManager()
    with_offers = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rater", "pair", "occasion"], name="no_pair_twice"),
            models.UniqueConstraint(
                fields=["pair", "share", "occasion"],
                condition=Q(rater=None),
                name="no_pair_twice_in_a_free_share",
            ),
        ]
        indexes = [models.Index(fields=["study", "rater", "share"])]

    def __str__(self) -> str:
        return self.code

    @property
    def is_training(self) -> bool:
        return self.share is None


class RatingQuerySet(models.QuerySet["Rating"]):
    def without_training(self) -> "RatingQuerySet":
        return self.filter(assignment__share__isnull=False)

    def current(self) -> "RatingQuerySet":
        """The latest version of each rating, without training."""
        return self.without_training().filter(version=F("assignment__version"))


class Rating(models.Model):
    """One submission, never changed. `scores` is {arm: {question: score}}, or empty if skipped.

    Preferences stand under "pair" in place of an arm, and are above 0 for arm 1.
    """

    class Flag(models.TextChoices):
        BROKEN = "broken", "Broken or unreadable"
        OUTSIDE_FIELD = "outside_field", "Outside my field"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="ratings")
    version = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    scores = models.JSONField()
    skipped = models.BooleanField(default=False)
    comment = models.TextField(blank=True)
    flag = models.CharField(max_length=15, choices=Flag, blank=True)
    seconds = models.FloatField(null=True)
    attention_passed = models.BooleanField(null=True)
    hurried = models.BooleanField(default=False)
    uniform = models.BooleanField(default=False)

    objects = RatingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "version"], name="one_rating_a_version")
        ]

    def __str__(self) -> str:
        return f"version {self.version}"


class Adjudication(models.Model):
    """A researcher's ruling on a disagreement. No reliability figure reads this table."""

    response = models.ForeignKey(Response, models.CASCADE, related_name="adjudications")
    criterion = models.CharField(max_length=60)
    score = models.JSONField()
    note = models.TextField(blank=True)
    decided_by = models.CharField(max_length=150)
    decided_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["response", "criterion"], name="one_ruling")]

    def __str__(self) -> str:
        return self.criterion


class Tag(models.Model):
    """A kind of failure that a researcher saw in a response."""

    response = models.ForeignKey(Response, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=60)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["response", "name"], name="one_tag")]

    def __str__(self) -> str:
        return self.name
