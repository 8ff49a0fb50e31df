"""A researcher sees what is struck and what is suspect, and decides."""

import pytest

from benchmark.core.striking.tells import telling_phrases
from ratings.management.blinding_text import blinding_lines
from ratings.models import Response
from tests.support.study_fixtures import table_pool_of

PAGE = "/studies/pilot/blinding/"
ROWS = [
    {"prompt": f"Be concise about topic {n}.", "system": system, "response": text}
    for n in range(6)
    for system, text in (
        ("concise", f"Great question, friend! See Google Scholar on {n}."),
        ("detailed", f"As an AI developed by Meta, I say {n}. See Google Scholar on it."),
    )
]


@pytest.fixture
def study(make_study):
    return make_study(table_pool_of(ROWS), pairs=6)


def shown(system):
    return [each.answer["text"] for each in Response.objects.filter(system=system).order_by("key")]


def test_names_and_telling_phrases_are_listed_in_context(study, researcher_client):
    page = researcher_client.get(PAGE).text
    assert "developed by <del>Meta</del>, I say" in page
    assert "Great question, friend</mark>" in page
    assert "Google</mark> Scholar" in page
    assert "Be concise about" in study.pairs.first().context["sections"][0]["text"]


def test_one_place_or_a_whole_phrase_can_be_struck_or_kept(study, researcher_client):
    first = study.spans.filter(text="Meta").order_by("response__key").first()
    researcher_client.post(PAGE, {"action": "keep", "span": first.pk})
    researcher_client.post(PAGE, {"action": "strike", "phrase": "great question, friend"})
    researcher_client.post(PAGE, {"action": "add", "new_phrase": "scholar"})
    assert shown("detailed")[:2] == [
        "As an AI developed by Meta, I say 0. See Google [name hidden] on it.",
        "As an AI developed by [name hidden], I say 1. See Google [name hidden] on it.",
    ]
    assert shown("concise")[0] == "[name hidden]! See Google [name hidden] on 0."


def test_the_texts_are_fixed_once_rating_has_begun(study, researcher_client, invite):
    invite(study).begin()
    before = shown("concise")
    refused = researcher_client.post(PAGE, {"action": "strike_all"}, follow=True)
    assert shown("concise") == before
    assert "Rating has begun" in refused.text


def test_the_command_opens_the_study_and_prints_the_same_list(medley, tmp_path):
    (tmp_path / "t.csv").write_text("prompt,response\nHi,I was made by Google. Ask Copilot.\n")
    (tmp_path / "s.yaml").write_text("slug: s\nresponses: {file: t.csv}\n")
    done = medley("study", "create", "s.yaml")
    assert "Google" in done.stdout + done.stderr
    assert "Copilot" in done.stdout + done.stderr
    assert medley("study", "invite", "s", "--count", "1").stdout.startswith("http")


def test_a_habit_on_every_second_row_of_a_long_table_is_found():
    habit = [f"Great question! Item {n}." if n % 2 else f"Item {n}." for n in range(70)]
    plain = [f"Item {n}." for n in range(70)]
    assert telling_phrases({"eager": habit, "plain": plain}) == ["great question"]


def test_a_mark_that_only_one_system_has_is_warned_of(study, researcher_client):
    warning = "“[name hidden]” stands in 6 of the 6 responses of detailed"
    assert warning in researcher_client.get(PAGE).text
    assert any(warning in line for line in blinding_lines(study, everything=False))
    researcher_client.post(PAGE, {"action": "add", "new_phrase": "scholar"})
    assert "by the mark itself" not in researcher_client.get(PAGE).text
