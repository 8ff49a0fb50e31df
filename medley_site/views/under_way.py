"""The heavy requests that are being answered: how far each is, and cancelling it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST, require_safe

from medley_site.heavy_requests import tracking
from medley_site.views.access import researcher


@require_safe
def progress(request: HttpRequest) -> HttpResponse:
    """A part of a page, which under_way.js shows while a form waits for its answer."""
    own = [work for work in tracking.under_way(researcher(request)) if work.owner == request.user]
    return render(request, "site/_under_way.html", {"under_way": own})


@csrf_exempt
@csrf_protect
@require_POST
def cancel(request: HttpRequest, number: int) -> HttpResponse:
    """It checks CSRF itself, to pass the form guard, which would first wait for the write lock."""
    tracking.cancel(number, by=researcher(request))
    return redirect("home")
