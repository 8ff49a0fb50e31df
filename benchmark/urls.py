from django.urls import URLPattern, URLResolver, include, path

from benchmark.views import cases, endpoints, leaderboard, runs

app_name = "benchmark"
urlpatterns: list[URLPattern | URLResolver] = [
    path("runs/", runs.run_list, name="runs"),
    path("runs/new/", runs.new_run, name="new_run"),
    path("runs/import/", runs.import_page, name="import_results"),
    path("runs/<int:pk>/", runs.run_page, name="run"),
    path("runs/<int:pk>/control/", runs.run_control, name="run_control"),
    path("runs/<int:pk>/judge/", runs.judge_page, name="judge_run"),
    path("runs/<int:pk>/results.json", runs.download_results, name="run_results"),
    path("runs/<int:run_pk>/cases/<int:pk>/", cases.case_run_page, name="case_run"),
    path("datasets/<slug:digest>/cases/", cases.case_list, name="cases"),
    path("datasets/<slug:digest>/cases/<str:instance_id>/", cases.case_page, name="case"),
    path("datasets/", include("benchmark.version_urls")),
    path("endpoints/", endpoints.endpoint_page, name="endpoints"),
    path("leaderboard/", leaderboard.leaderboard_page, name="leaderboard"),
    path("leaderboard/compare/", leaderboard.compare_page, name="compare"),
    path("leaderboard/progressive/", leaderboard.progressive_page, name="progressive"),
    path("leaderboard/published/", leaderboard.published_page, name="published"),
    path("leaderboard/<slug:name>.svg", leaderboard.plot, name="plot"),
]
