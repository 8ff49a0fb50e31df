from django.urls import URLPattern, URLResolver, include, path

app_name = "ratings"
urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("ratings.urls_reports")),
]
