"""Stamps the forms on researchers' pages, and guards those that come back with a stamp."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from django.contrib.auth.views import redirect_to_login
from django.core.signing import BadSignature
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from medley_site.form_guard import asking
from medley_site.form_guard.once import NoAnswerError, Sending
from medley_site.form_guard.stamps import STAMP_FIELD, Stamp, read_stamp, with_stamps

Handler = Callable[[HttpRequest], HttpResponseBase]


@dataclass
class _GuardedRequest:
    edits: bool
    stamp: Stamp | None = None
    sending: Sending | None = None


class FormGuard:
    """It stands after the checks of sign-in and CSRF, and before the messages are stored."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response
        self.guarded: WeakKeyDictionary[HttpRequest, _GuardedRequest] = WeakKeyDictionary()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if guarded := self.guarded.pop(request, None):
            if response.status_code == 405 and request.method == "GET":
                return _only_for_forms(request, response)
            try:
                _stamp_forms(request, response, guarded)
            finally:
                if guarded.sending:
                    guarded.sending.finish(response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: object) -> HttpResponse | None:
        if not getattr(view, "login_required", True) or getattr(view, "csrf_exempt", False):
            return None  # raters' pages, signing in, and the API
        assert request.resolver_match is not None
        edits = request.resolver_match.view_name in asking.EDITING_PAGES
        guarded = self.guarded[request] = _GuardedRequest(edits)
        if STAMP_FIELD not in request.POST:
            return None
        try:
            guarded.stamp = stamp = read_stamp(request.POST.get(STAMP_FIELD, ""))
        except BadSignature:
            advice = "Nothing was saved. Go back, reload the page and send it again."
            return _refusal(request, "That form has expired", advice)
        return (
            asking.before_deleting(request, stamp)
            or _earlier_answer(request, guarded, stamp)
            or asking.before_erasing_newer_work(request, stamp)
        )


def _earlier_answer(
    request: HttpRequest, guarded: _GuardedRequest, stamp: Stamp
) -> HttpResponse | None:
    sending = Sending(request)
    try:
        answer = sending.claim()
    except NoAnswerError as error:
        advice = (
            "It was not acted on again. A link or token that it made can no longer be shown."
            if error.finished
            else "It has not finished. Reload this page in a minute for its answer. If none "
            "comes, the site was stopped meanwhile: go back and see what was saved."
        )
        return _refusal(request, "That form was already sent", advice, stamp.page)
    if answer is None:
        guarded.sending = sending
    return answer


def _refusal(request: HttpRequest, heading: str, advice: str, back: str = "") -> HttpResponse:
    context = {"heading": heading, "advice": advice, "back": back}
    return render(request, "site/error.html", context, status=409)


def _only_for_forms(request: HttpRequest, bare: HttpResponseBase) -> HttpResponse:
    """The answer to a form stays in the browser's history, and Django's refusal is blank."""
    advice = "It only takes a form, and nothing was changed. Go on from the menu above."
    page = _refusal(request, "There is no page at this address", advice)
    page.status_code, page["Allow"] = bare.status_code, bare.get("Allow", "POST")
    return page


def _stamp_forms(
    request: HttpRequest, response: HttpResponseBase, guarded: _GuardedRequest
) -> None:
    is_page = response.get("Content-Type", "").startswith("text/html")
    if is_page and isinstance(response, HttpResponse) and "Content-Disposition" not in response:
        response.content = with_stamps(
            response.content.decode(),
            page=request.get_full_path(),
            edits=guarded.edits,
            answering=guarded.stamp,
        )


def whole_page_to_sign_in(get_response: Handler) -> Handler:
    """After a session has ended, signing in is a page of its own, and leads back to a page."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if not response.get("Location", "").startswith(f"{reverse('login')}?next="):
            return response
        if "HX-Request" in request.headers:  # htmx would draw it inside the page that asked
            return HttpResponseClientRefresh()
        with suppress(BadSignature):
            stamp = read_stamp(request.POST.get(STAMP_FIELD, ""))
            return redirect_to_login(stamp.page, f"{reverse('login')}?unsent=1")
        return response

    return middleware
