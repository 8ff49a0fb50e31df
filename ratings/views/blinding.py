"""The page on which a researcher checks the blind before a study opens."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from benchmark.core.json_text import storable
from benchmark.core.wording import counted
from ratings.models import Study
from ratings.studies import blinding_review, changing
from ratings.views.managing import for_managers, paged, study_page

SPANS_A_PHRASE = 6


@for_managers(on_error="ratings:blinding")
def blinding(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        return _act(request, study)
    phrases = blinding_review.phrases(study)
    if chosen := [each for each in phrases if each.key == request.GET.get("phrase")]:
        page = paged(request, blinding_review.spans_of(study, chosen[0].key))
        groups = [(chosen[0], list(page))]
    else:
        page = paged(request, phrases)
        groups = [
            (each, list(blinding_review.spans_of(study, each.key)[:SPANS_A_PHRASE]))
            for each in page
        ]
    return study_page(
        request,
        study,
        "studies/blinding",
        page=page,
        groups=groups,
        warnings=blinding_review.warnings_about_the_mark(study),
        one_phrase=bool(chosen),
        struck=sum(each.struck for each in phrases),
        left=sum(each.left for each in phrases),
    )


def open_after_review(request: HttpRequest, study: Study, by: User) -> HttpResponse:
    """Open a draft, unless there is something in its texts that nobody has looked at."""
    if blinding_review.needs_review(study):
        messages.info(request, "Check what is hidden from raters, and then open the study.")
        return redirect("ratings:blinding", study.slug)
    changing.change_state(study=study, state=Study.State.OPEN, by=by)
    return redirect(study)


def _act(request: HttpRequest, study: Study) -> HttpResponse:
    action, by = request.POST.get("action"), request.user
    if action == "open":
        blinding_review.mark_reviewed(study=study, by=by)
        changing.change_state(study=study, state=Study.State.OPEN, by=by)
        return redirect(study)
    if action == "add":
        phrase = storable(request.POST.get("new_phrase", ""))
        changed = blinding_review.strike_phrase(study=study, phrase=phrase, by=by)
    else:
        numbers = [each for each in request.POST.getlist("span") if each.isdecimal()]
        ticked = Q(pk__in=numbers) | Q(phrase__in=map(storable, request.POST.getlist("phrase")))
        spans = study.spans.all() if action == "strike_all" else study.spans.filter(ticked)
        changed = blinding_review.decide(study=study, spans=spans, strike=action != "keep", by=by)
    messages.success(request, f"Changed {counted(changed, 'place')}.")
    return redirect(request.get_full_path())
