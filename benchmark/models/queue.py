"""The work queue. `benchmark.queue.jobs` fills it, and `benchmark.queue.execution` works it."""

import json
from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from benchmark.core.prompting import Prompt
from benchmark.llm.providers import ModelSpec, Price
from benchmark.llm.requests import temperature_in_words

MAX_CONCURRENCY = 256


def lease_length() -> timedelta:
    """How long a worker may be silent before its work passes to another."""
    return timedelta(seconds=settings.MEDLEY_LEASE_SECONDS)


class Endpoint(models.Model):
    """A server, and the limits that all workers keep to. Keys are never stored."""

    base_url = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200)
    key_env = models.CharField(max_length=80, blank=True)
    listed = models.BooleanField(default=False, help_text="Offered to researchers on the site.")
    concurrency = models.PositiveIntegerField()
    calls_per_minute = models.PositiveIntegerField(null=True, blank=True)
    open_at = models.DateTimeField(default=timezone.now, help_text="No call starts before this.")

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name


class Worker(models.Model):
    """A process that works the queue, and when it last showed a sign of life."""

    name = models.CharField(max_length=200, unique=True)
    serves_site = models.BooleanField(help_text="False for a command that works only its own jobs.")
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def alive(cls) -> "models.QuerySet[Worker]":
        return cls.objects.filter(seen_at__gt=timezone.now() - lease_length())

    @classmethod
    def any_serves_the_site(cls) -> bool:
        return cls.alive().filter(serves_site=True).exists()


class Job(models.Model):
    """Calls that are paused, resumed and capped together. It is finished when none is open."""

    class State(models.TextChoices):
        ACTIVE = "active"
        PAUSED = "paused"
        CANCELLED = "cancelled"

    class Check(models.TextChoices):
        CAP = "cap"
        SERVED_MODEL = "served_model"

    title = models.CharField(max_length=300)
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    reason = models.TextField(blank=True, help_text="Why it is paused.")
    paused_by = models.CharField(max_length=12, choices=Check, blank=True)
    warning = models.TextField(blank=True)
    owner = models.CharField(
        max_length=200, blank=True, help_text="The command that works it; empty for the site."
    )
    max_cost = models.FloatField(null=True, blank=True)
    max_calls = models.PositiveIntegerField(null=True, blank=True)
    timeout = models.FloatField(default=600)
    checks_tokens = models.BooleanField(default=True)
    checks_served_model = models.BooleanField(default=True)
    cost = models.FloatField(default=0)
    calls_bought = models.PositiveIntegerField(default=0)
    unanswered = models.PositiveIntegerField(default=0, help_text="Of those, with no reply.")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title


class JobModel(models.Model):
    """A model that a job calls: which variable holds its key, and what it costs."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="job_models")
    endpoint = models.ForeignKey(Endpoint, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    key_env = models.CharField(max_length=80, blank=True)
    input_price = models.FloatField(null=True)
    output_price = models.FloatField(null=True)
    refused = models.JSONField(default=list, help_text="Parameters that the server does not take.")
    served_model = models.CharField(max_length=200, blank=True, help_text="As its replies say.")
    doublings = models.PositiveSmallIntegerField(
        default=0, help_text="How often the token limit had to be doubled for a whole reply."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "endpoint", "name"], name="one_model_per_job")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def price(self) -> Price | None:
        if self.input_price is None or self.output_price is None:
            return None
        return Price(self.input_price, self.output_price)

    @property
    def spec(self) -> ModelSpec:
        return ModelSpec(self.name, self.endpoint.base_url, self.key_env, self.price)

    @property
    def temperature_in_words(self) -> str:
        return temperature_in_words(self.temperatures_sent())

    def temperatures_sent(self, **calls: object) -> set[float | None]:
        """Those that its replies were really asked at. `calls` filters its calls."""
        replies = Attempt.objects.filter(call__in=self.calls.filter(**calls)).exclude(stop="")
        return set(replies.order_by().values_list("options__temperature", flat=True).distinct())


class Call(models.Model):
    """One question to one model, asked until it has a readable answer or has failed."""

    class Status(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        HELD = "held"  # set aside until the job is resumed
        DONE = "done"
        FAILED = "failed"
        WITHDRAWN = "withdrawn"

    OPEN = (Status.PENDING, Status.RUNNING)

    job = models.ForeignKey(Job, models.CASCADE, related_name="calls", db_index=False)
    model = models.ForeignKey(JobModel, models.CASCADE, related_name="calls")
    endpoint = models.ForeignKey(Endpoint, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=50)
    group = models.CharField(max_length=200, blank=True, help_text="Such as the case.")
    key = models.CharField(max_length=400, help_text="Names the call within its group.")
    priority = models.BigIntegerField(default=0, help_text="Lower goes first.")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    setbacks = models.PositiveSmallIntegerField(default=0, help_text="Passing errors.")
    asks = models.PositiveSmallIntegerField(default=0, help_text="Unusable replies.")
    cut_offs = models.PositiveSmallIntegerField(default=0)
    times_leased = models.PositiveIntegerField(default=0)
    lost_leases = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(
        default=timezone.now, help_text="When it may be claimed; while it runs, its lease's end."
    )
    woken_at = models.DateTimeField(null=True)
    token = models.CharField(max_length=32, blank=True, help_text="Of the lease's holder.")
    reserved = models.FloatField(default=0, help_text="The most that the running request can cost.")
    error = models.TextField(blank=True)
    reminder = models.TextField(blank=True, help_text="Added to the prompt when it is asked again.")
    subject = models.JSONField(default=dict, help_text="Whatever its kind needs to know.")
    parameters = models.JSONField()
    result = models.JSONField(null=True, help_text="What its kind read in the reply.")
    schema = models.TextField(blank=True, help_text="JSON, as text: the order of keys matters.")
    text = models.TextField(help_text="The prompt.")
    images = models.JSONField(default=list, help_text="The keys of those that go with it.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "group", "key"], name="one_call_per_key")
        ]
        indexes = [
            models.Index(fields=["status", "endpoint", "priority", "job", "due_at"]),
            models.Index(fields=["job", "status"]),
        ]

    def __str__(self) -> str:
        return f"{self.group} {self.key}".strip()

    @property
    def doublings(self) -> int:
        """Of its token limit: after its own cut-offs, or as its model is known to need."""
        return max(self.cut_offs, self.model.doublings)

    @property
    def prompt(self) -> Prompt:
        text = f"{self.text}\n\n{self.reminder}" if self.reminder else self.text
        return Prompt(text, json.loads(self.schema) if self.schema else None, tuple(self.images))


class Attempt(models.Model):
    """One request, and the raw reply or the error. A reply is stored before it is read."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="attempts")
    token = models.CharField(max_length=32, unique=True)
    unread = models.BooleanField(default=False)
    unanswered = models.BooleanField(default=False, help_text="It may be billed all the same.")
    served_model = models.CharField(max_length=200, blank=True, help_text="As the reply says.")
    stop = models.CharField(max_length=20, blank=True, help_text="Empty if there was no reply.")
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    cost = models.FloatField(null=True)
    seconds = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)
    options = models.JSONField(help_text="The request's body, without the messages.")
    reminder = models.TextField(blank=True)
    error = models.TextField(blank=True)
    reasoning = models.TextField(blank=True)
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"attempt {self.pk}"

    @property
    def options_in_words(self) -> str:
        """A reply format is given by its type, since a schema is long."""
        options = dict(self.options)
        if reply_format := options.get("response_format"):
            options["response_format"] = reply_format["type"]
        return ", ".join(f"{name} {value}" for name, value in sorted(options.items()))
