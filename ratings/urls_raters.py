"""Pages for applicants and raters. Their addresses hold random codes, and no names."""

from django.urls import include, path

from ratings.views import entry, onboarding, rating

_in_a_study = [
    path("", onboarding.where_they_stand, name="rate"),
    path("consent/", onboarding.consent, name="consent"),
    path("screening/", onboarding.screening, name="screening"),
    path("instructions/", onboarding.instructions, name="instructions"),
    path("work/", onboarding.own_work, name="own_work"),
    path("work/<slug:assignment_code>/", rating.pair, name="pair"),
    path("work/<slug:assignment_code>/draft/", rating.draft, name="draft"),
    path("link/", onboarding.further_link, name="further_link"),
    path("leave/", onboarding.sign_out, name="sign_out"),
    path("withdraw/", onboarding.withdraw, name="withdraw"),
]

urlpatterns = [
    path("r/<str:token>/", entry.link, name="link"),
    path("join/<slug:code>/", entry.join, name="join"),
    path("join/<slug:code>/prolific/<slug:key>/", entry.from_prolific, name="prolific"),
    path("rate/<slug:code>/", include(_in_a_study)),
]
