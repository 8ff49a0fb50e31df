"""Tasks: taking turns, errors, cancelling, being cut off, and showing their progress."""

import threading
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.utils import timezone

from benchmark.core.errors import SettingError, UserError
from benchmark.core.progress import begin_step, begin_storing
from benchmark.models import FilePart, Task
from benchmark.queue import file_parts, task_steps, tasks
from ratings.models import Study
from tests.support.forms import press
from tests.support.tasks import time_passes, work_tasks

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("nobody_works")]


@tasks.task("Renaming", subject="user")
def rename(*, user, name):
    begin_step("Thinking")
    if name == "refused":
        raise SettingError("{slug} is {given}.", given=name)
    if name == "huge":
        raise MemoryError
    begin_storing()
    user.first_name += name
    user.save()
    return user


def cut_off(task, **state):
    task_steps.claim(task.pk)
    Task.objects.filter(pk=task.pk).update(**state)
    time_passes()


def test_tasks_with_one_subject_take_turns_and_read_their_rows_afresh(researcher):
    first, second = (rename.start(user=researcher, name=name) for name in "ab")
    assert list(task_steps.ready()) == [first]
    work_tasks()
    assert tasks.collect(second).first_name == "ab"
    assert list(Task.objects.all()) == [first]


def test_large_arguments_are_kept_in_parts_until_the_task_ends(researcher, monkeypatch):
    monkeypatch.setattr(file_parts, "PART_BYTES", 40)
    started, cancelled = (rename.start(user=researcher, name="abc" * 40) for _ in range(2))
    tasks.cancel(Task.objects.filter(pk=cancelled.pk))
    assert not FilePart.objects.filter(code=cancelled.code).exists()
    file_parts.write("of a process that died", b"x")
    FilePart.objects.update(created_at=timezone.now() - timedelta(hours=1))
    file_parts.delete_unowned()
    assert set(FilePart.objects.values_list("code", flat=True)) == {started.code}
    assert FilePart.objects.count() > 3
    work_tasks()
    assert tasks.collect(started).first_name == "abc" * 40
    assert not FilePart.objects.exists()


def test_an_error_arrives_with_its_type_and_field(researcher):
    started = rename.start(user=researcher, name="refused")
    work_tasks()
    with pytest.raises(SettingError) as raised:
        tasks.collect(started)
    assert (raised.value.field, raised.value.worded({"slug": "Slug"})) == (
        "slug",
        "“Slug” is refused.",
    )


def test_a_lack_of_memory_is_named(researcher):
    started = rename.start(user=researcher, name="huge")
    work_tasks()
    with pytest.raises(UserError, match="MEDLEY_ANALYSIS_GIGABYTES"):
        tasks.collect(started)


@pytest.mark.parametrize(
    ("state", "stored"),
    [({}, "a"), ({"attempts": 3}, ""), ({"is_storing": True}, ""), ({"is_cancelled": True}, "")],
)
def test_one_that_was_cut_off_is_run_again_only_where_that_is_safe(researcher, state, stored):
    cut_off(rename.start(user=researcher, name="a"), **state)
    work_tasks()
    assert (User.objects.get().first_name, bool(Task.objects.get().error)) == (stored, not stored)


def test_one_that_is_storing_cannot_be_cancelled(researcher):
    cut_off(rename.start(user=researcher, name="a"), is_storing=True)
    tasks.cancel(Task.objects.all())
    assert not Task.objects.get().is_cancelled


def test_a_form_shows_progress_and_then_its_usual_answer(study, researcher_client):
    page = press(researcher_client.get("/studies/pilot/"), "Copy", slug="second")
    page = press(page, "See how far")
    assert (page.context["task"].title, Task.objects.count()) == ("Copying a study", 1)
    work_tasks()
    for _ in range(2):
        assert press(page, "See how far").redirect_chain == [("/studies/second/", 302)]
    assert Study.objects.count() == 2


def test_a_cancelled_form_stores_nothing_and_keeps_what_was_typed(study, researcher_client):
    page = press(researcher_client.get("/studies/pilot/design/"), "Save", pairs=5)
    form = press(page, "Cancel").context["form"]
    assert (form["pairs"].value(), Study.objects.get().design.pairs) == ("5", 4)
    assert "cancelled" in form.non_field_errors()[0]


def test_a_page_that_waits_comes_back_for_its_result(researcher_client):
    page = researcher_client.get("/planner/?dimensions=2&cases=12")
    work_tasks()
    assert researcher_client.get("/planner/" + page["Refresh"].partition("url=")[2]).context[
        "tables"
    ]


def test_only_its_owner_sees_and_cancels_a_task(study, researcher_client):
    press(researcher_client.get("/studies/pilot/"), "Copy", slug="second")
    address, other = f"/tasks/{Task.objects.get().code}/", Client()
    other.force_login(User.objects.create_user("other"))
    other.post(address)
    assert (other.get(address).status_code, researcher_client.get(address).status_code) == (
        204,
        200,
    )
    press(researcher_client.get("/"), "Cancel")
    assert not Task.objects.unfinished().exists()


def test_with_no_thread_to_spare_the_api_says_so(study, researcher_client, monkeypatch):
    monkeypatch.setattr(tasks, "_waiting", threading.Semaphore(0))
    assert researcher_client.delete("/api/studies/pilot/").status_code == 429


@tasks.task("Reading while another writes")
def read_while_another_writes():
    def write():
        User.objects.create_user("meanwhile")
        connection.close()

    rows = User.objects.values_list("username", flat=True).iterator(1)
    first = next(rows)
    (writer := threading.Thread(target=write)).start()
    writer.join()
    begin_step("Reading")
    return [first, *rows]


@pytest.mark.django_db(transaction=True)
def test_a_task_outlives_a_commit_that_comes_while_it_reads():
    User.objects.bulk_create(User(username=f"u{n}") for n in range(5))
    started = read_while_another_writes.start()
    work_tasks()
    assert Task.objects.get(pk=started.pk).due_at is None
    assert len(tasks.collect(started)) == 5
