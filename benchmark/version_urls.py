from django.urls import path

from benchmark.views import anchoring, audit, versions

urlpatterns = [
    path("", versions.version_list, name="datasets"),
    path("fetch/", versions.fetch, name="fetch_dataset"),
    path("import/", versions.import_page, name="import_dataset"),
    path("compare/", versions.compare_page, name="compare_versions"),
    path("new/", anchoring.new_page, name="new_anchoring"),
    path("drafts/<int:pk>/", anchoring.anchoring_page, name="anchoring"),
    path("drafts/<int:pk>/control/", anchoring.control, name="anchoring_control"),
    path("drafts/<int:pk>/models/", anchoring.models_page, name="anchoring_models"),
    path("drafts/<int:pk>/cases.csv", anchoring.download_cases, name="anchoring_csv"),
    path("drafts/<int:pk>/upload/", anchoring.upload_page, name="anchoring_upload"),
    path("drafts/<int:pk>/cases/new/", anchoring.new_case_page, name="new_anchor_case"),
    path("drafts/<int:pk>/cases/<int:case_pk>/", anchoring.case_page, name="anchor_case"),
    path("<slug:digest>/", audit.version_page, name="dataset"),
    path("<slug:digest>/claims/", audit.claims_page, name="dataset_claims"),
    path("<slug:digest>/audit.json", audit.download_audit, name="dataset_audit"),
    path("<slug:digest>/dataset.zip", versions.download_version, name="export_dataset"),
    path("<slug:digest>/control/", versions.control, name="dataset_control"),
]
