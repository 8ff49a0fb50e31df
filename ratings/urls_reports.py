from django.urls import path

from ratings.views import reports

urlpatterns = [
    path("studies/<slug:slug>/report/", reports.report, name="report"),
    path("studies/<slug:slug>/report/<str:name>", reports.report_file, name="report_file"),
    path("agreement/", reports.agreement, name="agreement"),
    path("agreement/<slug:code>/", reports.upload, name="upload"),
    path("agreement/<slug:code>/delete/", reports.upload_delete, name="upload_delete"),
    path("agreement/<slug:code>/<str:name>", reports.upload_file, name="upload_file"),
    path("planner/", reports.planner, name="planner"),
]
