"""Runs and their responses. Every researcher sees every run."""

from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from benchmark.api.base import Input, Output, Route
from benchmark.core.errors import UserError
from benchmark.llm.providers import ModelSpec, read_price
from benchmark.llm.requests import Parameters
from benchmark.models import CaseRun, Run
from benchmark.protocol.selection import Selection
from benchmark.queue import endpoints, jobs
from benchmark.runs import finding, sent, starting
from benchmark.versions.datasets import find_dataset


class ProgressSerializer(Output):
    state = serializers.CharField(
        help_text="running, finished, incomplete, paused, cancelled or interrupted"
    )
    done = serializers.IntegerField()
    failed = serializers.IntegerField()
    open = serializers.IntegerField()
    held = serializers.IntegerField(help_text="Set aside until the run is resumed.")
    cost = serializers.FloatField()
    reason = serializers.CharField(help_text="Why it is paused.")


class RunSerializer(serializers.ModelSerializer[Run]):
    dataset = serializers.CharField(source="dataset.hash")
    scripted = serializers.BooleanField(help_text="A built-in script, not a language model.")
    imported = serializers.BooleanField()
    judges = serializers.ListField(source="panel", child=serializers.CharField())
    calls = ProgressSerializer()
    parameters_sent = serializers.SerializerMethodField(
        help_text="Its temperature is null if none was sent. `refused` is what the server refused."
    )

    class Meta:
        model = Run
        fields = (
            *("id", "model", "family", "scripted", "imported", "dataset", "seed", "parameters"),
            *("progressive", "hidden", "judges", "started_at", "calls", "parameters_sent"),
        )

    def get_parameters_sent(self, run: Run) -> dict[str, Any]:
        return sent.parameters_sent(run)


class RunResponseSerializer(serializers.ModelSerializer[CaseRun]):
    known_answer_scoring = serializers.JSONField(source="known_answer", allow_null=True)

    class Meta:
        model = CaseRun
        fields = (
            *("instance_id", "domain", "stage", "status", "error", "raw_responses", "judged"),
            *("computed", "tier_scores", "total_score", "known_answer_scoring"),
        )


class ModelInput(Input):
    """A model on an endpoint that an administrator has added."""

    model = serializers.CharField()
    endpoint = serializers.CharField(
        default="", help_text="The base URL of an added endpoint, if the model's name does not say."
    )
    price = serializers.CharField(default="", help_text="Dollars for a million tokens: IN,OUT.")


def model_spec(given: dict[str, Any]) -> ModelSpec:
    price = read_price(given["price"]) if given["price"] else None
    endpoint = endpoints.find_listed(given["endpoint"]) if given["endpoint"] else None
    if given["endpoint"] and endpoint is None:
        raise UserError("'endpoint': an administrator has not added this endpoint.")
    return endpoints.site_model(given["model"], endpoint=endpoint, price=price)


def cost_cap_field() -> serializers.FloatField:
    help_text = "It pauses before spending more. Null lifts the cap that it has."
    return serializers.FloatField(required=False, allow_null=True, help_text=help_text)


def limits_of(given: dict[str, Any]) -> jobs.Limits:
    lifted = tuple(name for name in jobs.CAPS if name in given)
    return jobs.Limits(max_cost=given.get("max_cost"), lifted=lifted)


class NewRunSerializer(ModelInput):
    judges = ModelInput(many=True, default=list)
    dataset = serializers.CharField(default="", help_text="A name or hash; by default, the usual.")
    limit = serializers.IntegerField(default=None, help_text="How many cases; by default, all.")
    seed = serializers.IntegerField(default=0)
    max_cost = cost_cap_field()


def _with_progress(found: Sequence[Run]) -> Sequence[Run]:
    progress = jobs.progress_of(run.job_id for run in found)
    for run in found:
        vars(run)["calls"] = progress[run.job_id]
    return found


class RunList(Route):
    serializer_class = RunSerializer

    @extend_schema(summary="List runs, the latest first", responses=RunSerializer(many=True))
    def get(self, request: Request) -> Response:
        page = _with_progress(self.page_of(finding.all_runs()))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(
        summary="Start a run; the same request again extends or resumes it",
        request={"application/json": NewRunSerializer},
        responses={202: RunSerializer},
    )
    def post(self, request: Request) -> Response:
        given = self.given(NewRunSerializer)
        limits = limits_of(given)
        plan = starting.RunPlan(
            model=model_spec(given),
            judges=[model_spec(judge) for judge in given["judges"]],
            parameters=Parameters(seed=given["seed"]),
            selection=Selection(limit=given["limit"]),
            dataset=find_dataset(given["dataset"]),
        )
        endpoints.check_callable([plan.model, *plan.judges], max_cost=limits.max_cost)
        run = starting.start_run(plan=plan, limits=limits, user=self.researcher)
        return Response(RunSerializer(_with_progress([run])[0]).data, status.HTTP_202_ACCEPTED)


class RunDetail(Route):
    serializer_class = RunSerializer

    @extend_schema(summary="A run and its progress")
    def get(self, request: Request, run_id: int) -> Response:
        [run] = _with_progress([get_object_or_404(finding.all_runs(), pk=run_id)])
        return Response(RunSerializer(run).data)


class RunResponses(Route):
    serializer_class = RunResponseSerializer

    @extend_schema(
        summary="A run's responses and their scores, as in a results file",
        responses=RunResponseSerializer(many=True),
    )
    def get(self, request: Request, run_id: int) -> Response:
        return self.paged(get_object_or_404(Run, pk=run_id).case_runs.order_by("instance_id", "pk"))
