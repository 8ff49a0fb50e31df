from django.urls import URLPattern, URLResolver, include, path

app_name = "ratings"
urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("ratings.urls_reports")),
    path("", include("ratings.urls_raters")),
    path("", include("ratings.urls_claim_audit")),
    path("", include("ratings.urls_own")),
    path("", include("ratings.urls_studies")),
]
