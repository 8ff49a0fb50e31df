from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from medley_site.heavy_requests.tracking import under_way
from medley_site.overviews import dashboard, demo
from medley_site.views.access import researcher


def home(request: HttpRequest) -> HttpResponse:
    studies = dashboard.recent_studies(researcher(request))
    context = {
        "studies": studies,
        "runs": dashboard.recent_runs(),
        "under_way": under_way(researcher(request)),
        "demo_percent": demo.percent_done(),
        "demo_failed": demo.has_failed(),
    }
    response = render(request, "site/home.html", context)
    if context["demo_percent"] is not None or context["under_way"]:
        response["Refresh"] = "3"
    return response
