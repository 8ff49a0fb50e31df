"""Knowing a rater by their session, and rendering pages for them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from ratings.core.blinding import StudyView, without_names
from ratings.models import Invitation, Rater, Study
from ratings.raters.journey import Stage, stage_of
from ratings.work.prepared import Lookup

SESSION_KEY = "invitations"
CLOSED = "This study has closed. The research team can still delete your data, if you ask."
ENDED = "Your part in this study has ended, so this page can no longer be saved."

View = Callable[..., HttpResponse]

# Only what rating needs. The rarer pages load other fields as they use them.
_OF_RATER = (
    "study code status route has_share consent_version screened_at briefed_at qualified_at "
    "confirmed_at excluded_at"
)
_OF_STUDY = (
    "title contact state paired scripted simulated hidden_names consent_version "
    "code started_at design_json plain_text rounds_state"
)
_INVITATIONS = Lookup(Invitation.objects.all(), "token_hash", only="rater expires_at revoked_at")
_RATERS = Lookup(Rater.objects.all(), "pk", only=_OF_RATER)
_STUDIES = Lookup(Study.objects.all(), "pk", only=_OF_STUDY)


def public(view: View) -> View:
    return login_not_required(never_cache(view))


def for_raters(*stages: Stage) -> Callable[[View], View]:
    """The view gets the rater in place of their `code` in the address.

    A rater at none of the `stages` is sent to where they stand.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, code: str, **parts: Any) -> HttpResponse:
            invitation = session_invitation(request, code)
            if invitation is None:
                return refuse(request, "Please open your personal link to go on.", status=403)
            if reason := why_not(invitation):
                return refuse(request, reason, study=invitation.rater.study, status=410)
            if stages and stage_of(invitation.rater) not in stages:
                if is_from_our_script(request):
                    return refuse(request, ENDED, status=410)
                return redirect("ratings:rate", code)
            return view(request, invitation.rater, **parts)

        return public(checked)

    return decorate


def sign_in(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    code = invitation.rater.code
    request.session.cycle_key()
    # The hash, and not the row's number, which a restored database could give to someone else.
    request.session[SESSION_KEY] = request.session.get(SESSION_KEY, {}) | {
        code: invitation.token_hash
    }
    return redirect("ratings:rate", code)


def forget(request: HttpRequest, rater: Rater) -> None:
    request.session[SESSION_KEY] = {
        code: link for code, link in request.session[SESSION_KEY].items() if code != rater.code
    }


def session_invitation(request: HttpRequest, code: str) -> Invitation | None:
    token_hash = request.session.get(SESSION_KEY, {}).get(code)
    invitation = _INVITATIONS.find(token_hash) if token_hash else None
    rater = _RATERS.find(invitation.rater_id) if invitation else None
    study = _STUDIES.find(rater.study_id) if rater else None
    if not (invitation and rater and study):
        return None
    invitation.rater, rater.study = rater, study
    return invitation


def why_not(invitation: Invitation) -> str:
    """Why the link lets nobody in, or nothing if it does."""
    if invitation.revoked_at:
        return "This link has been replaced or withdrawn. The research team can send a new one."
    if not invitation.works:
        return "This link has expired. Your work is kept, and the research team can send a new one."
    return ""


def blinded(study: Study, text: str) -> str:
    return without_names(text, study.hidden_names)


def rater_page(
    request: HttpRequest, study: Study | None, name: str, status: int = 200, **context: Any
) -> HttpResponse:
    """`context` holds plain values and frozen dataclasses, never a model instance."""
    view = study and StudyView(
        rater_code=_code_in_address(request),
        title=blinded(study, study.title),
        noun=study.noun,
        contact=blinded(study, study.contact),
        scripted=study.scripted,
        simulated=study.simulated,
        plain_text=study.plain_text,
    )
    return render(request, f"ratings/{name}.html", {"study": view, **context}, status=status)


def refuse(
    request: HttpRequest, reason: str, *, status: int, study: Study | None = None
) -> HttpResponse:
    if is_from_our_script(request):
        return JsonResponse({"error": reason}, status=status)
    return rater_page(request, study, "raters/refused", status, reason=reason)


def is_from_our_script(request: HttpRequest) -> bool:
    """The rating page sends its form itself, so that a failure leaves the page as it is."""
    return request.headers.get("Accept") == "application/json"


def _code_in_address(request: HttpRequest) -> str:
    """A researcher's preview has none, and shows no link to a rater's own pages."""
    assert request.resolver_match is not None
    return str(request.resolver_match.kwargs.get("code", "preview"))
