from django.urls import path

from ratings.views import claim_audit

urlpatterns = [
    path("datasets/<slug:digest>/study/", claim_audit.new_study, name="new_audit_study"),
    path("studies/<slug:slug>/report/claims/", claim_audit.report_page, name="audit_report"),
]
