"""Making a study of a researcher's own items, and changing a rubric."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from benchmark.core.resources import DATA_DIR
from ratings import rubrics, studies
from ratings.core.rubric_text import rubric_text
from ratings.forms.own_items import RubricForm, StudyFromItemsForm
from ratings.models import Study
from ratings.views.managing import for_managers, posted, researcher, succeeds

EXAMPLES = ("explanations.csv", "explanations_rubric.yaml")


def study_from_items(request: HttpRequest) -> HttpResponse:
    form = StudyFromItemsForm(posted(request), request.FILES or None)

    def create() -> None:
        spec, state = (
            form.spec(),
            Study.State.DRAFT if "draft" in request.POST else Study.State.OPEN,
        )
        study = studies.create_study(
            pool=form.pool(), spec=spec, owner=researcher(request), state=state
        )
        messages.success(request, f"The study is made: {study.source['summary']}")

    if succeeds(form, create):
        return redirect("ratings:study", form.cleaned_data["slug"])
    return render(request, "ratings/own/new.html", {"form": form})


@require_safe
def example(request: HttpRequest, name: str) -> FileResponse:
    if name not in EXAMPLES:
        raise Http404
    return FileResponse((DATA_DIR / "examples" / name).open("rb"), as_attachment=True)


@for_managers()
def rubric(request: HttpRequest, study: Study) -> HttpResponse:
    text = rubric_text(study.rubric)
    form = RubricForm(posted(request), request.FILES or None, initial={"rubric_text": text})

    def change() -> None:
        given = form.cleaned_data
        rubrics.change_rubric(
            study=study, rubric=given["rubric"], discard=given["discard"], by=request.user
        )

    if succeeds(form, change):
        messages.success(request, "The rubric is saved.")
        return redirect("ratings:rubric", study.slug)
    context = {"study": study, "form": form, "text": text, "losses": rubrics.losses(study)}
    return render(request, "ratings/own/rubric.html", context)
