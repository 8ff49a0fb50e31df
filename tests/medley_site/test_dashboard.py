from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from benchmark.models import Call, Job, Worker
from benchmark.queue import dispatch, jobs
from medley_site.overviews import status
from ratings.raters import recruitment

pytestmark = pytest.mark.django_db


def test_an_empty_site_says_where_to_begin(researcher_client):
    assert "Where to begin" in researcher_client.get("/").text


def test_the_next_step_follows_the_study(researcher_client, make_study, rate_all):
    study = make_study()
    assert "Invite raters" in researcher_client.get("/").text
    recruitment.invite(study=study, count=2)
    assert "Follow the rating" in researcher_client.get("/").text
    study.raters.update(active_at=timezone.now() - timedelta(days=9))
    assert "See who has stalled" in researcher_client.get("/").text
    rate_all(make_study(slug="finished"))
    assert "Read the report" in researcher_client.get("/").text


def test_another_researchers_study_is_not_shown(researcher_client, admin_client, make_study):
    make_study(title="Made by a command", owner=None)
    assert "Made by a command" not in researcher_client.get("/").text
    assert "Made by a command" in admin_client.get("/").text


def test_failures_show_at_home_and_on_the_status_page(admin_client, researcher_client, make_runs):
    make_runs(1)
    Call.objects.filter(pk=Call.objects.last().pk).update(status="failed", error="<b>Refused</b>")
    assert "1 failed" in researcher_client.get("/").text
    assert "&lt;b&gt;Refused" in admin_client.get("/status/").text
    assert researcher_client.get("/status/").status_code == 403


@pytest.mark.django_db(transaction=True)
def test_a_run_that_another_process_works_inline_shows_as_running(
    researcher_client, make_runs, monkeypatch
):
    make_runs(1)
    Call.objects.update(status=Call.OPEN[0])
    Job.objects.update(owner=jobs.process_name())
    with dispatch.shown_as_a_worker(), monkeypatch.context() as as_the_site:
        as_the_site.setattr(jobs, "process_name", lambda: "the site")
        assert "running" in researcher_client.get("/").text
    monkeypatch.setattr(jobs, "process_name", lambda: "the site")
    assert "interrupted" in researcher_client.get("/").text


@pytest.mark.django_db(transaction=True)
def test_status_warns_until_there_is_a_worker_and_a_backup(study, rate_all, tmp_path, monkeypatch):
    monkeypatch.setattr(status, "LOW_DISK", 0)
    rate_all(study)
    assert len(status.current().problems) == 2
    Worker.objects.create(name="here", serves_site=True, seen_at=timezone.now())
    call_command("backup", tmp_path / "backup.zip")
    assert status.current().problems == []
