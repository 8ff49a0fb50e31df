"""Showing how a file was read before anything is stored, on the pages that take cases."""

import threading
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from benchmark.forms import imports
from benchmark.models import AnchorCase, Anchoring, FilePart, Import, ImportFile
from tests.support.uploading import UploadPage, files

CASES = "id,Story,text\na,A long story,<b>note</b>\nb,Another story,second note\n"

PLACES = dict.fromkeys(["@row", "@sheet", "@file"], "unused")


@pytest.fixture
def page(researcher_client):
    return UploadPage(researcher_client, reverse("benchmark:new_anchoring"), name="mine")


def vignettes():
    return sorted(AnchorCase.objects.values_list("vignette", flat=True))


def test_nothing_is_stored_until_the_reading_is_agreed(page):
    page.send(file=files(one_csv=CASES, two_csv="text\nA third\n"))
    assert page.roles == {"id": "instance_id", "Story": "unused", "text": "vignette"} | PLACES
    assert "one.csv, two.csv" in page.text
    assert "3 cases" in page.text
    assert "<b>note" not in page.html
    assert not Anchoring.objects.exists()
    assert page.send("agree").answer.url == Anchoring.objects.get().get_absolute_url()
    assert vignettes() == ["<b>note</b>", "A third", "second note"]
    assert not ImportFile.objects.exists()


def test_a_changed_role_is_shown_before_it_is_acted_on(page):
    page.send(file=files(one_csv=CASES)).send("agree", roles={"Story": "vignette"})
    assert "read again" in page.text
    assert page.roles == {"id": "instance_id", "Story": "vignette", "text": "unused"} | PLACES
    assert not vignettes()
    page.send("agree")
    assert vignettes() == ["A long story", "Another story"]


def test_a_question_and_a_wrong_choice_can_be_answered_without_the_file(page):
    page.send(file=files(one_csv="Story,Note\nA long story,\n"), name="")
    assert not page.may_agree
    assert "no 'vignette' column" in page.send(name="mine").text
    assert "'vignette' is empty" in page.send("agree", roles={"Note": "vignette"}).text
    assert page.send(roles={"Note": "unused", "Story": "vignette"}).may_agree
    page.send("agree")
    assert vignettes() == ["A long story"]


def test_another_file_takes_the_place_of_the_first_and_of_its_roles(page):
    page.send(file=files(one_csv=CASES)).send(roles={"Story": "vignette"})
    page.send("agree", file=files(two_csv="text\nA third\n"))
    assert [file.name for file in ImportFile.objects.all()] == ["two.csv"]
    assert not vignettes()
    page.send("agree")
    assert vignettes() == ["A third"]


@pytest.mark.django_db(transaction=True)
def test_agreeing_twice_acts_once(page):
    values = page.send(file=files(one_csv=CASES)).hidden | {"name": "mine", "agree": ""}
    led_to = []

    def agree():
        client = Client()
        client.cookies = page.client.cookies
        led_to.append(client.post(page.address, values).get("Location"))
        connection.close()

    threads = [threading.Thread(target=agree) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    led_to.append(page.send("agree").answer.url)
    assert led_to == [Anchoring.objects.get().get_absolute_url()] * 3


def test_a_file_is_kept_for_its_owner_alone_and_briefly(page):
    own = page.send(file=files(one_csv=CASES)).client
    before = page.hidden
    page.client = Client()
    page.client.force_login(User.objects.create_user("another"))
    assert "no longer kept" in page.send("agree").text
    assert "A long story" not in page.text
    page.client, page.hidden = own, before
    Import.objects.update(used_at=timezone.now() - imports.KEPT_FOR - timedelta(seconds=1))
    assert "no longer kept" in page.send("agree").text
    FilePart.objects.update(created_at=timezone.now() - imports.KEPT_FOR)
    imports.clear_old()
    assert not ImportFile.objects.exists()
    assert not FilePart.objects.exists()
    assert not Anchoring.objects.exists()


def test_cancelling_drops_the_file_and_few_are_kept(page, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        page.send(file=files(one_csv=CASES)).send("cancel")
    assert not Import.objects.exists()
    assert not FilePart.objects.exists()
    for _ in range(imports.MOST_HELD + 1):
        page.client.post(page.address, {"read_first": "1", "file": files(one_csv=CASES)})
    assert ImportFile.objects.count() == imports.MOST_HELD


def test_a_post_without_the_new_field_acts_at_once(page):
    page.client.post(page.address, {"name": "mine", "file": files(one_csv=CASES)})
    assert len(vignettes()) == 2
    assert not Import.objects.exists()


def test_the_command_has_a_dry_run_and_roles(db, tmp_path, capsys):
    (path := tmp_path / "cases.csv").write_text("Story\nA long story\n")
    command = ("anchor", "mine", "--cases", str(path), "--dry-run")
    with pytest.raises(CommandError, match="--role"):
        call_command(*command)
    assert "'Story': unused" in capsys.readouterr().out
    call_command(*command, "--role", "story=vignette")
    assert "Cases added: 1" in capsys.readouterr().out
    assert not Anchoring.objects.exists()
