"""Deleting a study that has no ratings, and archiving any."""

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from benchmark.core.errors import UserError
from benchmark.llm.providers import resolve
from benchmark.llm.scripted import KEYWORD_JUDGE
from benchmark.models import Call, Job, StoredImage
from ratings.judges import running
from ratings.models import Assignment, Rater, Rating, Study
from ratings.studies import making, removing, sequels
from tests.support.study_fixtures import make_pool, rate_some, with_an_image


def test_the_page_asks_before_it_deletes(study, invite, researcher_client):
    bot = invite(study)
    assert "1 rater, whose links" in researcher_client.post("/studies/pilot/delete/").text
    assert Study.objects.exists()
    assert researcher_client.post("/studies/pilot/delete/", {"sure": ""}).url == "/studies/"
    assert not Study.objects.exists()
    assert not Assignment.with_offers.exists()
    assert bot.open(bot.link).status in (404, 410)


def test_one_rating_keeps_a_study_by_every_way(study, invite, researcher_client, api):
    rate_some(invite(study).rater, 1)
    researcher_client.post("/studies/pilot/delete/", {"sure": ""})
    assert "can only be archived" in api.delete("/api/studies/pilot/").json()["detail"]
    with pytest.raises(CommandError, match="can only be archived"):
        call_command("study", "delete", "pilot", "--yes")
    assert Rating.objects.count() == 1


def test_a_request_that_waited_for_a_deletion_is_told_of_it(study):
    removing.delete_study(study=study, by=None)
    with pytest.raises(UserError, match="has just been deleted"):
        removing.delete_study(study=study, by=None)


def test_a_collaborator_cannot_delete(make_study, researcher, researcher_client, api):
    make_study(owner=User.objects.create_user("owner")).collaborators.add(researcher)
    researcher_client.post("/studies/pilot/delete/", {"sure": ""})
    assert "Only the study's owner" in api.delete("/api/studies/pilot/").json()["detail"]
    assert Study.objects.exists()


def test_the_command_deletes_only_when_told_to(study):
    with pytest.raises(CommandError, match="--yes"):
        call_command("study", "delete", "pilot")
    call_command("study", "delete", "pilot", "--yes")
    assert not Study.objects.exists()


def test_judges_stop_and_an_image_goes_with_its_last_study(make_study, researcher, api):
    study = make_study(with_an_image(make_pool()))
    making.copy_study(study=study, slug="copy", owner=researcher)
    spec = running.JudgeSpec(resolve(KEYWORD_JUDGE))
    running.start_judge(study=study, spec=spec, cases="rated", by=researcher)
    assert api.delete("/api/studies/pilot/").status_code == 204
    assert (Job.objects.count(), Call.objects.count()) == (0, 0)
    assert StoredImage.objects.count() == 1
    api.delete("/api/studies/copy/")
    assert not StoredImage.objects.exists()


def test_linked_studies_stay_and_still_know_their_raters(
    make_study, invite, researcher, researcher_client
):
    first = make_study(make_pool(20))
    rate_some(rater := invite(first).rater, 1)
    second = sequels.revise_study(study=first, slug="second", owner=researcher)
    sequels.revise_study(study=second, slug="third", owner=researcher)
    removing.delete_study(study=second, by=researcher)
    assert Rater.objects.get(study__slug="third").earlier == rater
    for page in ("pilot/", "third/", "third/report/"):
        assert researcher_client.get(f"/studies/{page}").status_code == 200


def test_an_archived_study_is_closed_and_unlisted_until_that_is_undone(
    study, researcher_client, api, capsys
):
    def listed(query=""):
        call_command("study", "list", *(["--archived"] if query else []))
        return {
            "/studies/pilot/" in researcher_client.get(f"/studies/{query}").text,
            bool(api.get(f"/api/studies/{query}").json()["results"]),
            "pilot" in capsys.readouterr().out,
        }

    researcher_client.post("/studies/pilot/archive/")
    assert (listed(), listed("?archived=true")) == ({False}, {True})
    assert "/studies/pilot/" not in researcher_client.get("/").text
    undone = api.patch("/api/studies/pilot/", {"archived": False}).json()
    assert (undone["state"], undone["archived"], listed()) == ("closed", False, {True})


def test_opening_ends_the_archiving_and_a_draft_stays_a_draft(study, researcher, api):
    call_command("study", "archive", "pilot")
    study.refresh_from_db()
    assert not making.copy_study(study=study, slug="copy", owner=researcher).archived
    assert api.patch("/api/studies/copy/", {"archived": True}).json()["state"] == "draft"
    assert not api.patch("/api/studies/pilot/", {"state": "open"}).json()["archived"]


def test_a_deletion_that_is_cut_off_has_erased_the_raters(study, invite, monkeypatch):
    invite(study)
    Rater.objects.update(name="Ann", email="ann@example.org")
    monkeypatch.setattr(making, "discard", lambda _: None)
    removing.delete_study(study=study, by=None)
    assert list(Rater.objects.values_list("name", "email", "invitations")) == [("", "", None)]
