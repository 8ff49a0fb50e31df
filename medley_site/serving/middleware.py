"""Middleware for every request."""

import json
import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import MiddlewareNotUsed
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseNotAllowed,
    HttpResponseNotFound,
    QueryDict,
)
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from benchmark.core.json_text import storable
from benchmark.queue.tasks import current_request
from benchmark.views.guard import page_of

Handler = Callable[[HttpRequest], HttpResponseBase]

API_ERRORS = {
    400: "The request was too large or malformed, or its host is not the one in MEDLEY_URL.",
    404: "There is no such route. /api/ lists them; mind the final slash.",
    500: "Something went wrong on our side. The site's log has the cause.",
    503: "The database cannot be used just now. Try again in a minute.",
}

logger = logging.getLogger("medley_site.requests")


class WithoutNuls(MiddlewareMixin):
    """PostgreSQL fails on even looking for a NUL. One that is pasted must not cost a whole form."""

    def process_view(self, request: HttpRequest, view: Handler, *_: object) -> None:
        if "\0" in request.path:
            raise Http404
        request.GET = _storable(request.GET)  # type: ignore[assignment]
        if not getattr(view, "csrf_exempt", False):  # the API reads its own bodies, and refuses
            request.POST = _storable(request.POST)  # type: ignore[assignment]


def _storable(fields: QueryDict) -> QueryDict:
    if not any("\0" in value for _, values in fields.lists() for value in values):
        return fields
    cleaned = fields.copy()
    for name, values in fields.lists():
        cleaned.setlist(name, [storable(value) for value in values])
    return cleaned


def request_log(get_response: Handler) -> Handler:
    """Log each request by its route, since its path can hold a token."""
    if not logger.isEnabledFor(logging.INFO):
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = get_response(request)
        name = request.resolver_match.view_name if request.resolver_match else "-"
        if name != "healthz" and not request.path.startswith(settings.STATIC_URL):
            elapsed = 1000 * (time.perf_counter() - started)
            logger.info("%s %s %d %.0f ms", request.method, name, response.status_code, elapsed)
        return response

    return middleware


def api_errors_as_json(get_response: Handler) -> Handler:
    """For the errors that no route of the API words itself."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_api = request.path.startswith("/api/")
        if is_api and response.status_code == 301 and request.method not in ("GET", "HEAD"):
            # Most clients would follow it with a GET, and take that answer for a success.
            response = HttpResponseNotFound()
        is_api_error = is_api and response.status_code >= 400
        is_json = "json" in response.get("Content-Type", "")
        if is_api_error and not is_json and isinstance(response, HttpResponse):
            detail = API_ERRORS.get(response.status_code, f"{response.reason_phrase}.")
            response.content = json.dumps({"detail": detail})
            response["Content-Type"] = "application/json"
            response["Content-Length"] = len(response.content)
        return response

    return middleware


def heavy_work_to_tasks(get_response: Handler) -> Handler:
    """Within a request, calling a heavy function starts a task and waits for it."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        before = current_request.set(request)
        try:
            return get_response(request)
        finally:
            current_request.reset(before)

    return middleware


def no_blank_answers(get_response: Handler) -> Handler:
    """A whole page for a form's address in the browser's history, and after a session has ended."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_blank = response.status_code == 405 and not response.get("Content-Type", "").endswith(
            "json"
        )
        if is_blank and request.method == "GET":
            advice = "It only takes a form, and nothing was changed. Go on from the menu above."
            page = {"heading": "There is no page at this address", "advice": advice}
            return HttpResponseNotAllowed(["POST"], render_to_string("error.html", page, request))
        path, is_a_detour, _ = response.get("Location", "").partition("?next=")
        if not (is_a_detour and path == reverse("login")):
            return response
        if "HX-Request" in request.headers:  # htmx would draw it inside the page that asked
            return HttpResponseClientRefresh()
        if request.method == "POST" and "Referer" in request.headers:
            return redirect_to_login(page_of(request), f"{reverse('login')}?unsent=1")
        return response

    return middleware
