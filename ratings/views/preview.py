"""A researcher on the raters' pages: previewing them, and scoring the keys of training items."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from ratings import assignments, progress, training
from ratings.assignments import IncompleteError
from ratings.forms.raters import ScreeningForm
from ratings.models import Item, Rating, Study
from ratings.shown_items import shown
from ratings.views.access import blinded, rater_page
from ratings.views.entry import public_page
from ratings.views.managing import for_managers, paged, study_page
from ratings.views.onboarding import consent_page, instructions_page
from ratings.views.rating import item_view, read_form

STEPS = {
    "public": "Public page",
    "consent": "Consent",
    "screening": "Screening",
    "instructions": "Instructions",
    "rating": "Rating",
    "end": "End",
}


@for_managers()
def preview(request: HttpRequest, study: Study, step: str) -> HttpResponse:
    """Submitting a page leads to the next, and stores nothing."""
    steps = [name for name in STEPS if name != "screening" or study.screening]
    if step not in steps:
        raise Http404
    if request.method == "POST":
        following = steps[min(steps.index(step) + 1, len(steps) - 1)]
        return redirect("ratings:preview", study.slug, following)
    menu = [(STEPS[name], reverse("ratings:preview", args=[study.slug, name])) for name in steps]
    return _step(request, study, step, [*menu, ("Leave", study.get_absolute_url())])


@for_managers(on_error="ratings:training")
def training_page(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        _change_training(request, study)
        return redirect("ratings:training", study.slug)
    spares = study.items.filter(kind=Item.Kind.SPARE).defer("context").order_by("key")
    return study_page(
        request,
        study,
        "training",
        chosen=training.training_items(study).defer("context"),
        page=paged(request, spares),
        has_examples=training.has_examples_for(study),
    )


@for_managers(on_error="ratings:training")
def answer_key(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    item = get_object_or_404(study.items.exclude(kind=Item.Kind.DRAWN), pk=number)
    sheet = assignments.sheet_for(study, item)
    entries, comment, problems = sheet.entries(item.answer_key), item.feedback, {}
    if (kind := request.POST.get("kind")) in training.KINDS:
        entered = read_form(request)
        entries, comment = sheet.valid_entries(entered.entries), entered.comment
        if not (problems := sheet.problems(entered.entries)):
            scores = sheet.scores(entries)
            training.set_answer_key(
                item=item, kind=kind, scores=scores, feedback=comment, by=request.user
            )
            messages.success(request, f"{item.key} is now used for {kind}.")
            return redirect("ratings:training", study.slug)
    return rater_page(
        request,
        study,
        "answer_key",
        pair=item_view(shown(item), sheet, entries, problems),
        heading=f"Answer key for {item.key}",
        comment=comment,
        error=str(IncompleteError(problems)) if problems else "",
        back=reverse("ratings:training", args=[study.slug]),
    )


def _change_training(request: HttpRequest, study: Study) -> None:
    if "remove" in request.POST:
        item = get_object_or_404(training.training_items(study), key=request.POST["remove"])
        training.remove(item=item, by=request.user)
    else:
        qualification = request.POST.get("examples") == "qualification"
        training.add_examples(study=study, qualification=qualification, by=request.user)


def _step(
    request: HttpRequest, study: Study, step: str, menu: list[tuple[str, str]]
) -> HttpResponse:
    total = progress.time_needed(study).count
    match step:
        case "public":
            return public_page(request, study, preview=menu)
        case "consent":
            return consent_page(request, study, asking=True, preview=menu)
        case "screening":
            form = ScreeningForm(study, None, asks_expertise=False)
            return rater_page(request, study, "screening", form=form, preview=menu)
        case "instructions":
            return instructions_page(request, study, total=total, preview=menu)
        case "rating":
            return _first_pair(request, study, total, menu)
    debrief = blinded(study, study.debrief)
    return rater_page(request, study, "end", outcome="active", debrief=debrief, preview=menu)


def _first_pair(
    request: HttpRequest, study: Study, total: int, menu: list[tuple[str, str]]
) -> HttpResponse:
    item = study.drawn_items.earliest("pk")
    return rater_page(
        request,
        study,
        "pair",
        pair=item_view(shown(item), assignments.sheet_for(study, item), {}),
        heading=f"{study.unit.capitalize()} 1 of {total}",
        done=0,
        total=total,
        flags=Rating.Flag.choices,
        back=study.get_absolute_url(),
        preview=menu,
    )
