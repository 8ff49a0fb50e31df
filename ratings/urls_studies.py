"""Researchers' pages about studies."""

from django.urls import include, path

from ratings.views import material, preview, raters, recruiting, studies

_of_one_study = [
    path("", studies.overview, name="study"),
    path("state/", studies.change_state, name="state"),
    path("spread/", studies.spread, name="spread"),
    path("copy/", studies.copy, name="copy"),
    path("design/", studies.design, name="design"),
    path("team/", studies.team, name="team"),
    path("export/<slug:table>.csv", studies.export, name="export"),
    path("raters/", raters.rater_list, name="raters"),
    path("raters/<int:number>/", raters.rater_detail, name="rater"),
    path("raters/<int:number>/<slug:action>/", raters.rater_action, name="rater_action"),
    path("recruiting/", recruiting.recruiting, name="recruiting"),
    path("recruiting/remove-question/", recruiting.remove_question, name="remove_question"),
    path("recruiting/bonus.csv", recruiting.bonus_file, name="bonus"),
    path("items/", material.item_list, name="items"),
    path("items/remarks/", material.remarks, name="remarks"),
    path("responses/<path:key>/", material.response_detail, name="response"),
    path("adjudication/", material.adjudication_queue, name="adjudication"),
    path("training/", preview.training_page, name="training"),
    path("training/<int:number>/", preview.answer_key, name="answer_key"),
    path("preview/<slug:step>/", preview.preview, name="preview"),
]

urlpatterns = [
    path("studies/", studies.study_list, name="studies"),
    path("studies/new/", studies.new_study, name="new_study"),
    path("studies/<slug:slug>/", include(_of_one_study)),
]
