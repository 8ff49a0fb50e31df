"""Archiving a study, and deleting one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ratings.judges.listing import judge_names
from ratings.models import Study
from ratings.safeguards.permissions import require_may_delete
from ratings.studies import changing, removing
from ratings.views.managing import for_managers, study_page


@for_managers()
@require_POST
def archive(request: HttpRequest, study: Study) -> HttpResponse:
    if "undo" in request.POST:
        changing.set_archived(study=study, archived=False, by=request.user)
        messages.success(request, "The study is back in the list.")
    else:
        removing.archive_study(study=study, by=request.user)
    return redirect(study)


@for_managers()
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    require_may_delete(request.user, study)
    if "sure" in request.POST:
        removing.delete_study(study=study, by=request.user)
        messages.success(request, f"The study {study.slug} is deleted.")
        return redirect("ratings:studies")
    return study_page(
        request,
        study,
        "studies/delete",
        has_ratings=removing.holds_any_work(study),
        judges=judge_names(study),
        drafts=study.assignments.exclude(draft={}).count(),
    )
