"""The heavy requests that are being answered: how far each is, and cancelling it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from medley_site.heavy_requests.waiting import under_way
from medley_site.views.access import researcher


@require_safe
def progress(request: HttpRequest) -> HttpResponse:
    """A part of a page, which under_way.js shows while a form waits for its answer."""
    own = under_way(researcher(request)).filter(owner=researcher(request))
    return render(request, "site/_under_way.html", {"under_way": own})


@require_POST
def cancel(request: HttpRequest, number: int) -> HttpResponse:
    under_way(researcher(request)).filter(pk=number).update(cancelled=True)
    return redirect("home")
