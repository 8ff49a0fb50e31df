"""Running a judge on a study's frozen responses, through the work queue."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Replace

from benchmark.core.batches import batches_of
from benchmark.core.errors import UserError
from benchmark.core.json_text import storable
from benchmark.core.judging import judge_hash, judged_text
from benchmark.core.names import SCRIPTED_PREFIX, is_scripted
from benchmark.core.verdicts import read_verdict
from benchmark.llm.estimates import Usage
from benchmark.llm.providers import ModelSpec
from benchmark.llm.requests import USUAL_FOR_A_JUDGE, Parameters
from benchmark.models import Call
from benchmark.queue import endpoints, jobs
from benchmark.queue.tasks import task
from ratings.core.blinding import without_names
from ratings.core.judge_names import check_judge_name
from ratings.judges import cases, fitted, listing, raters_words
from ratings.judges.requests import JudgeRequest, asked_in, prompt_of, requests_left
from ratings.models import Judge, JudgeScore, Pair, Response, Study
from ratings.safeguards.audit_log import record
from ratings.safeguards.study_lock import locked

KIND = "study_judge"
_NOTES_TOKENS, _TOKENS_A_SCORE = 150, 8
_PARTS: dict[str, set[str]] = {
    Judge.Cases.TUNING: {"tuning"},
    Judge.Cases.RATED: {"tuning", "held_out"},
    Judge.Cases.ALL: {"tuning", "held_out", "spare"},
}


@dataclass(frozen=True)
class Lineage:
    """What a judge takes over from another, and what it learned. The fields are `Judge`'s."""

    kind: str
    parents: list[str]
    briefing: str
    examples: str = ""
    learned_from: list[str] = field(default_factory=list)
    is_tuned: bool = False
    evidence: dict[str, Any] | None = None
    quoted_raters: list[int] = field(default_factory=list)
    guiding_raters: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class JudgeSpec:
    """A model and a prompt. `prompt` is added to the rubric, and `name` defaults to the model's."""

    model: ModelSpec
    name: str = ""
    prompt: str = ""
    parameters: Parameters = USUAL_FOR_A_JUDGE
    lineage: Lineage | None = None

    @property
    def rater_name(self) -> str:
        """A script's name says that it is one, wherever its scores go."""
        name = self.name.strip() or self.model.name
        hides_script = is_scripted(self.model.name) and not is_scripted(name)
        return SCRIPTED_PREFIX + name if hides_script else name


def register_kind() -> None:
    jobs.register_kind(KIND, jobs.Kind(read=_read, on_done=_store))


def estimate(*, study: Study, spec: JudgeSpec, cases: str) -> Usage:
    """What starting this judge would take, without what it has scored already."""
    judge = _checked(study, spec, cases)
    known_price = judge.own_target.price if judge.pk else None
    model = replace(spec.model, price=spec.model.price or known_price)
    total, told = Usage(), _instructions(judge)
    for batch in _batches(_unscored(judge)):
        for request, response in batch:
            scores = len(asked_in(request, study.rubric, response.pair))
            written = _NOTES_TOKENS + _TOKENS_A_SCORE * scores
            total += Usage.of_call(
                model, prompt_of(request, response, study.rubric, told), written, spec.parameters
            )
    return total


@task("Preparing a judge's calls", subject="study", resumes=True)
def start_judge(
    *,
    study: Study,
    spec: JudgeSpec,
    cases: str = Judge.Cases.RATED,
    limits: jobs.Limits | None = None,
    here: bool = False,
    by: User | None = None,
) -> Judge:
    """Queue the responses that it has not scored. Started again, it resumes and retries failures.

    `here` is for a command that goes on to work the job itself.
    """
    endpoints.check_callable([spec.model])
    with locked(study):
        study = Study.objects.get(pk=study.pk)  # its rubric and design, as they are under the lock
        judge = prepare_judge(study=study, spec=spec, cases=cases, by=by)
        record(study, by, f"Started the judge {judge.name} ({judge.model}) on cases: {cases}")
        unscored = _unscored(judge)
        _keep_only(judge, unscored)
        jobs.resume(judge.own_job, here=here, limits=limits)
    _enqueue(judge, unscored)
    return judge


def prepare_judge(*, study: Study, spec: JudgeSpec, cases: str, by: User | None) -> Judge:
    """Store the judge, and ask nothing yet. Call it under the study's lock."""
    if study.awaits_its_draw and spec.rater_name == SCRIPTED_PREFIX + study.design.drawn_by:
        study.design_json["drawn_by"] = study.judge_in_question = spec.rater_name
        study.save(update_fields=["design_json", "judge_in_question"])
    judge = _checked(study, spec, cases)
    if not judge.pk:
        raters_words.trace_origins(judge)
        raters_words.require_askable(judge)
        judge.job = jobs.create_job(title=f"{judge.name} on the study {study.slug}", user=by)
        jobs.pause(judge.job, "It has not been started.")
    judge.target = jobs.add_model(judge.own_job, spec.model)
    judge.save()
    return judge


def check_may_call(model: ModelSpec, by: User | None) -> None:
    """From the site, only an administrator may reach an endpoint that is not listed."""
    listed = endpoints.listed_endpoints().filter(base_url=model.base_url, key_env=model.key_env)
    if not (by is None or by.is_superuser or is_scripted(model.name) or listed.exists()):
        raise UserError(
            f"{model.name} is on an endpoint that an administrator has not added. "
            "Run the same command again to resume it."
        )


def resume_judge(*, judge: Judge, cases: str, limits: jobs.Limits | None = None, by: User) -> Judge:
    spec = spec_of(judge)
    check_may_call(spec.model, by)
    return start_judge(study=judge.study, spec=spec, cases=cases, limits=limits, by=by)


@task("Preparing a judge's calls", subject="study", resumes=True)
def score_new_cases(*, study: Study) -> None:
    """Have each judge score the pairs that were dealt since it ran, within its caps.

    A paused judge stays paused. The site takes over from a command that has finished.
    """
    for judge in study.judges.run_here().select_related("job"):
        if raters_words.why_not_to_ask(judge):
            continue
        unscored = _unscored(judge)
        if unscored and not jobs.progress(judge.own_job).open:
            jobs.hand_to_the_site(judge.own_job)
        _enqueue(judge, unscored)


def pause_judge(*, judge: Judge, by: User | None) -> None:
    jobs.pause(judge.own_job)
    record(judge.study, by, f"Paused the judge {judge.name}")


def spec_of(judge: Judge) -> JudgeSpec:
    raters_words.require_askable(judge)
    return JudgeSpec(
        judge.own_target.spec, judge.name, judge.prompt, Parameters(**judge.parameters)
    )


def _checked(study: Study, spec: JudgeSpec, cases: str) -> Judge:
    """The judge of this name, or a new one that is not saved. One name is one way of asking."""
    if cases not in _PARTS:
        raise UserError(f"The cases must be one of {', '.join(_PARTS)}, not '{cases}'.")
    name, prompt, names = spec.rater_name, _plain(spec.prompt), listing.judge_names(study)
    check_judge_name(name, others=names)
    if is_scripted(name) and not is_scripted(spec.model.name):
        raise UserError(f"Only a scripted judge's name may start with {SCRIPTED_PREFIX}.")
    judge = study.judges.run_here().filter(name=name).first()
    if judge is None and name in names:
        raise UserError(f"The study has scores by '{name}' already. Give this judge another name.")
    if judge:
        raters_words.require_askable(judge)
    lineage = spec.lineage or _own_lineage(study, judge, prompt)
    wanted = Judge(
        study=study,
        name=name,
        model=spec.model.name,
        prompt=prompt,
        **asdict(lineage),
        parameters=asdict(spec.parameters.of_a_judge(judge.parameters if judge else None)),
    )
    wanted.prompt_hash = judge_hash(study.rubric, _instructions(wanted))
    if judge and (difference := _difference(judge, wanted, spec.model)):
        raise UserError(f"The judge '{name}' was run with {difference}. Choose another name.")
    judge = judge or wanted
    judge.cases = Judge.Cases.ALL if name == study.design.drawn_by else cases
    return judge


def _own_lineage(study: Study, known: Judge | None, prompt: str) -> Lineage:
    """A prompt that is written once ratings are in may be tuned to them."""
    if known:
        return Lineage(known.kind, known.parents, known.briefing, known.examples)
    briefing = without_names(study.instructions, study.hidden_names)
    is_tuned = bool(prompt) and listing.has_ratings(study)
    return Lineage(Judge.Kind.RUN, [], briefing, is_tuned=is_tuned)


def _plain(prompt: str) -> str:
    """The same prompt, whether it came from a browser or a file."""
    return storable(prompt).replace("\r\n", "\n").strip()


def _difference(judge: Judge, wanted: Judge, model: ModelSpec) -> str:
    """The rubric and the briefing cannot change under a judge, so only its own texts are compared.

    The hash will not do: PostgreSQL reorders a rubric's anchors, which changes it.
    """
    same = {
        "another model": judge.model == wanted.model,
        "another endpoint": judge.own_target.endpoint.base_url == model.base_url,
        "another prompt": judge.prompt == wanted.prompt,
        "other examples": judge.examples == wanted.examples,
        "other parameters": Parameters(**judge.parameters) == Parameters(**wanted.parameters),
    }
    return next((what for what, equal in same.items() if not equal), "")


def _unscored(judge: Judge) -> list[JudgeRequest]:
    study, wanted = judge.study, _PARTS[judge.cases]
    stored = dict(
        listing.scores_of(study).filter(judge=judge.name).values_list("response", "scores")
    )
    asked, part_of = study.asked_by_pair(study.pairs.all()), cases.parts(study)
    learned = set(judge.learned_from)
    return [
        request
        for pk, pair, case in cases.judgeable(study).values_list("pk", "pair", "pair__cluster")
        if part_of.get(pk) in wanted and case not in learned
        for request in requests_left(pk, asked[pair], stored.get(pk, ()))
    ]


def _keep_only(judge: Judge, requests: Sequence[JudgeRequest]) -> None:
    """After a change of cases, or of the study's design, nothing else is paid for."""
    jobs.lock(judge.own_job.pk)
    wanted = {request.key for request in requests}
    calls = judge.own_job.calls.exclude(status=Call.Status.DONE)
    if (examples := raters_words.examples_to_send(judge)) != judge.examples:
        calls.update(text=Replace(F("text"), Value(judge.examples), Value(examples)))
    ids = dict(calls.values_list("key", "pk"))
    for batch in batches_of([pk for key, pk in ids.items() if key not in wanted]):
        jobs.withdraw(Call.objects.filter(pk__in=batch))
    for batch in batches_of([pk for key, pk in ids.items() if key in wanted]):
        withdrawn = Call.objects.filter(pk__in=batch, status=Call.Status.WITHDRAWN)
        withdrawn.update(status=Call.Status.FAILED)  # which resuming tries afresh


def _enqueue(judge: Judge, requests: Sequence[JudgeRequest]) -> None:
    """In short transactions, so that raters can save meanwhile."""
    queued = set(judge.own_job.calls.values_list("key", flat=True))
    parameters, told = Parameters(**judge.parameters), _instructions(judge)
    for batch in _batches([request for request in requests if request.key not in queued]):
        prompts = [prompt_of(*each, judge.study.rubric, told) for each in batch]
        with transaction.atomic():
            for (request, response), prompt in zip(batch, prompts, strict=True):
                jobs.enqueue(
                    model=judge.own_target,
                    kind=KIND,
                    group=response.key[:200],
                    key=request.key,
                    prompt=prompt,
                    subject={"study": judge.study_id},
                    parameters=parameters,
                )


def _batches(requests: Sequence[JudgeRequest]) -> Iterator[list[tuple[JudgeRequest, Response]]]:
    responses = Response.objects.select_related("pair").prefetch_related("pair__responses")
    for batch in batches_of(requests):
        by_id = responses.in_bulk({request.response_id for request in batch})
        yield [(request, by_id[request.response_id]) for request in batch]


def _instructions(judge: Judge) -> str:
    return "\n\n".join(
        filter(None, [judge.briefing, judge.prompt, raters_words.examples_to_send(judge)])
    )


def _read(call: Call, text: str) -> dict[str, Any]:
    request = JudgeRequest.from_key(call.key)
    rubric = Study.objects.only("rubric_json").get(pk=call.subject["study"]).rubric
    pair = Pair.objects.get(responses=request.response_id)
    return asdict(
        read_verdict(text, asked_in(request, rubric, pair), judged=judged_text(call.text))
    )


def _store(call: Call) -> None:
    result, response = call.result or {}, JudgeRequest.from_key(call.key).response_id
    for name, study in Judge.objects.filter(job=call.job_id).values_list("name", "study"):
        earlier = JudgeScore.objects.filter(response=response, judge=name)
        scores, notes = earlier.values_list("scores", "notes").first() or ({}, "")
        earlier.delete()
        JudgeScore.objects.create(
            response_id=response,
            judge=name,
            scores=scores | result["scores"],
            notes="\n\n".join(filter(None, [notes, result["notes"]])),
        )
        if Judge.objects.fitted().filter(study=study).exists():
            _lock_response(response)
            fitted.follow(Study.objects.get(pk=study), [name], response)


def _lock_response(pk: int) -> None:
    """The members of a jury may answer at the same moment, and the later must see the earlier."""
    Response.objects.select_for_update(no_key=True).values("pk").get(pk=pk)
