"""Every page about studies. Those for raters hold random codes, and no names."""

from django.urls import include, path

from ratings.views import (
    answers,
    appendix,
    applying,
    blinding,
    claim_audit,
    entry,
    growing,
    images,
    imported_ratings,
    improving,
    judges,
    material,
    new_study,
    onboarding,
    planner,
    preview,
    prolific,
    raters,
    rating,
    recruiting,
    removing,
    reports,
    rubric_builder,
    studies,
)

_reports = [
    path("studies/<slug:slug>/report/", reports.report, name="report"),
    path("studies/<slug:slug>/report/<str:name>", reports.report_file, name="report_file"),
    path("studies/<slug:slug>/appendix/", appendix.appendix_page, name="appendix"),
    path("studies/<slug:slug>/appendix/<str:file>", appendix.appendix_file, name="appendix_file"),
    path("studies/<slug:slug>/plan/", appendix.plan_file, name="plan"),
    path("agreement/", reports.agreement, name="agreement"),
    path("agreement/<slug:code>/", reports.upload, name="upload"),
    path("agreement/<slug:code>/delete/", reports.upload_delete, name="upload_delete"),
    path("agreement/<slug:code>/<str:name>", reports.upload_file, name="upload_file"),
    path("planner/", planner.planner, name="planner"),
    path("planner/failures/", planner.failure_planner, name="failure_planner"),
]

_in_a_study = [
    path("", onboarding.where_they_stand, name="rate"),
    path("consent/", onboarding.consent, name="consent"),
    path("screening/", onboarding.screening, name="screening"),
    path("instructions/", onboarding.instructions, name="instructions"),
    path("work/", onboarding.own_work, name="own_work"),
    path("work/<slug:assignment_code>/", rating.pair, name="pair"),
    path("work/<slug:assignment_code>/draft/", rating.draft, name="draft"),
    path("work/<slug:assignment_code>/images/<slug:key>/", images.for_a_rater, name="rater_image"),
    path("confirm/", onboarding.confirm, name="confirm"),
    path("next/", onboarding.go_on, name="go_on"),
    path("link/", onboarding.further_link, name="further_link"),
    path("leave/", onboarding.sign_out, name="sign_out"),
    path("withdraw/", onboarding.withdraw, name="withdraw"),
]

_for_raters = [
    path("r/<str:token>/", entry.link, name="link"),
    path("join/<slug:code>/", entry.join, name="join"),
    path("join/<slug:code>/prolific/<slug:key>/", entry.from_prolific, name="prolific"),
    path("rate/<slug:code>/", include(_in_a_study)),
]

_claim_audits = [
    path("datasets/<slug:digest>/study/", claim_audit.new_study, name="new_audit_study"),
    path("studies/<slug:slug>/report/claims/", claim_audit.report_page, name="audit_report"),
]

_judges = [
    path("", judges.judge_list, name="judges"),
    path("new/", judges.new_judge, name="new_judge"),
    path("judge/", judges.judge_detail, name="judge"),
    path("pause/", judges.pause, name="pause_judge"),
    path("remove/", judges.remove, name="remove_judge"),
    path("import/", judges.import_scores, name="import_scores"),
    path("candidates/", improving.compare, name="candidates"),
    path("fit/", improving.fit, name="fit_judge"),
    path("examples/", improving.with_examples, name="examples"),
    path("guidance/", improving.draft_guidance, name="draft_guidance"),
    path("guidance/<int:number>/", improving.edit_guidance, name="guidance"),
    path("judge.json", applying.export_judge, name="export_judge"),
    path("load/", applying.load_judge, name="load_judge"),
    path("apply/", applying.apply_judge, name="apply_judge"),
    path("scores/", applying.judged, name="judged"),
    path("scores.csv", applying.judged_table, name="judged_table"),
    path("spot-check/", applying.spot_check, name="spot_check"),
    path("leaderboard/", applying.calibrated_leaderboard, name="calibrated_leaderboard"),
    path("sheet.csv", judges.sheet, name="judge_sheet"),
]

_rubrics_and_judges = [
    path("studies/<slug:slug>/rubric/", studies.rubric, name="rubric"),
    path("studies/<slug:slug>/rubric/build/", rubric_builder.for_a_study, name="build_rubric"),
    path("rubrics/new/", rubric_builder.for_a_new_study, name="new_rubric"),
    path("studies/<slug:slug>/judges/", include(_judges)),
]

_of_one_study = [
    path("", studies.overview, name="study"),
    path("state/", studies.change_state, name="state"),
    path("spread/", studies.spread, name="spread"),
    path("gaps/", growing.fill_gaps, name="fill_gaps"),
    path("extend/", growing.extend, name="extend"),
    path("rounds/", growing.steer_rounds, name="steer_rounds"),
    path("rounds.svg", growing.rounds_plot, name="rounds_plot"),
    path("copy/", studies.copy, name="copy"),
    path("blinding/", blinding.blinding, name="blinding"),
    path("images/<slug:key>/", images.for_researchers, name="image"),
    path("design/", studies.design, name="design"),
    path("team/", studies.team, name="team"),
    path("export/<slug:table>.csv", studies.export, name="export"),
    path("export/joined.<slug:ending>", studies.joined_export, name="joined_export"),
    path("archive/", removing.archive, name="archive"),
    path("delete/", removing.delete, name="delete"),
    path("raters/", raters.rater_list, name="raters"),
    path("raters/import/", imported_ratings.import_page, name="import_ratings"),
    path("raters/<int:number>/", raters.rater_detail, name="rater"),
    path("raters/<int:number>/<slug:action>/", raters.rater_action, name="rater_action"),
    path("recruiting/", recruiting.recruiting, name="recruiting"),
    path("recruiting/remove-question/", recruiting.remove_question, name="remove_question"),
    path("recruiting/bonus.csv", recruiting.bonus_file, name="bonus"),
    path("recruiting/prolific/", prolific.on_prolific, name="on_prolific"),
    path("recruiting/prolific/approve/", prolific.approve, name="approve_on_prolific"),
    path("items/", material.pair_list, name="items"),
    path("items/remarks/", material.remarks, name="remarks"),
    path("responses/", answers.responses, name="responses"),
    path("tags.csv", answers.tags_file, name="tags"),
    path("responses/<path:key>/", material.response_detail, name="response"),
    path("adjudication/", material.adjudication_queue, name="adjudication"),
    path("training/", preview.training_page, name="training"),
    path("training/<int:number>/", preview.answer_key, name="answer_key"),
    path("preview/<slug:step>/", preview.preview, name="preview"),
]

_studies = [
    path("studies/", studies.study_list, name="studies"),
    path("studies/new/", new_study.new_study, name="new_study"),
    path("studies/new/<str:name>", new_study.example, name="example"),
    path("studies/<slug:slug>/", include(_of_one_study)),
]

app_name = "ratings"
urlpatterns = [*_for_raters, *_reports, *_claim_audits, *_rubrics_and_judges, *_studies]
