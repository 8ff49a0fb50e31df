"""A study's judges: running them, importing their scores, and tuning a prompt."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from benchmark.core.csv_export import csv_chunks
from ratings import judge_imports, judges, judging, tuning
from ratings.forms.judges import ImportScoresForm, NewJudgeForm, ResumeJudgeForm, initial_from
from ratings.forms.own_items import content_of
from ratings.models import Study
from ratings.views.managing import for_managers, paged, posted, researcher, succeeds

for_judge_pages = for_managers(on_error="ratings:judges")


@for_managers()
@require_safe
def judge_list(request: HttpRequest, study: Study) -> HttpResponse:
    statuses = judges.statuses(study)
    running = any(each.state == "running" for each in statuses)
    context = {"statuses": statuses, "total": judges.response_counts(study), "running": running}
    if request.headers.get("HX-Request"):
        response = _page(request, study, "_judge_table", **context)
        if not running:
            response["HX-Refresh"] = "true"  # the figures below the table have changed
        return response
    comparison = tuning.compare(study) if statuses and study.started_at else None
    cases = study.drawn_items.values("cluster").distinct().count()
    held_out = len(judges.held_out_cases(study))
    return _page(
        request, study, "judges", **context, comparison=comparison, cases=cases, held_out=held_out
    )


@for_judge_pages
def new_judge(request: HttpRequest, study: Study) -> HttpResponse:
    like = study.judges.filter(name=request.GET.get("like", "").replace("\0", "")).first()
    form = NewJudgeForm(posted(request), initial=initial_from(like) if like else {})
    estimates = []

    def act() -> None:
        spec, cases = form.spec(), form.cleaned_data["cases"]
        if "start" in request.POST:
            limits, by = form.limits(), researcher(request)
            judging.start_judge(study=study, spec=spec, cases=cases, limits=limits, by=by)
        else:
            estimates.append(judging.estimate(study=study, spec=spec, cases=cases))

    if succeeds(form, act) and not estimates:
        return redirect("ratings:judges", study.slug)
    return _page(request, study, "new_judge", form=form, estimates=estimates)


@for_judge_pages
def judge_detail(request: HttpRequest, study: Study) -> HttpResponse:
    """The name is in the query, since it may hold slashes and dots."""
    status = next((s for s in judges.statuses(study) if s.name == request.GET.get("name")), None)
    if status is None:
        raise Http404
    run = status.run
    form = ResumeJudgeForm(posted(request), initial=initial_from(run) if run else {})

    def resume() -> None:
        judge, cases = judges.find_run(study, status.name), form.cleaned_data["cases"]
        judging.resume_judge(judge=judge, cases=cases, limits=form.limits(), by=researcher(request))

    if succeeds(form, resume):
        return redirect("ratings:judges", study.slug)
    return _page(
        request,
        study,
        "judge",
        status=status,
        total=judges.response_counts(study),
        form=form,
        page=paged(request, judges.failures(run) if run else []),
        misses=tuning.largest_misses(study, status.name),
    )


@for_judge_pages
@require_POST
def pause(request: HttpRequest, study: Study) -> HttpResponse:
    judge = judges.find_run(study, request.POST.get("name", ""))
    judging.pause_judge(judge=judge, by=researcher(request))
    return redirect(reverse("ratings:judge", args=[study.slug], query={"name": judge.name}))


@for_judge_pages
@require_POST
def remove(request: HttpRequest, study: Study) -> HttpResponse:
    name = request.POST.get("name", "")
    judges.remove_judge(study=study, name=name, by=request.user)
    messages.success(request, f"{name} and its scores are removed.")
    return redirect("ratings:judges", study.slug)


@for_judge_pages
def import_scores(request: HttpRequest, study: Study) -> HttpResponse:
    form = ImportScoresForm(posted(request), request.FILES or None)

    def store() -> None:
        given = form.cleaned_data
        imported = judge_imports.import_scores(
            study=study,
            source=content_of(given["file"]),
            file_name=given["file"].name,
            name=given["name"],
            skip_unknown=given["skip_unknown"],
            by=request.user,
        )
        messages.success(request, str(imported))

    if succeeds(form, store):
        return redirect("ratings:judges", study.slug)
    return _page(request, study, "import_scores", form=form, questions=study.questions())


@for_judge_pages
@require_safe
def sheet(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        csv_chunks(judge_imports.sheet_columns(study), judge_imports.sheet_rows(study)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{study.slug}-sheet.csv"'},
    )


def _page(request: HttpRequest, study: Study, name: str, **context: object) -> HttpResponse:
    return render(request, f"ratings/own/{name}.html", {"study": study, **context})
