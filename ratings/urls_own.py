from django.urls import include, path

from ratings.views import judges, own_items

_judges = [
    path("", judges.judge_list, name="judges"),
    path("new/", judges.new_judge, name="new_judge"),
    path("judge/", judges.judge_detail, name="judge"),
    path("pause/", judges.pause, name="pause_judge"),
    path("remove/", judges.remove, name="remove_judge"),
    path("import/", judges.import_scores, name="import_scores"),
    path("sheet.csv", judges.sheet, name="judge_sheet"),
]

urlpatterns = [
    path("studies/new/own/", own_items.study_from_items, name="study_from_items"),
    path("studies/new/own/<str:name>", own_items.example, name="example"),
    path("studies/<slug:slug>/rubric/", own_items.rubric, name="rubric"),
    path("studies/<slug:slug>/judges/", include(_judges)),
]
