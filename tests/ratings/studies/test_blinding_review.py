"""A researcher sees what is struck and what is suspect, and decides."""

import io

import pytest
from django.core.management import CommandError, call_command

from benchmark.core.errors import UserError
from ratings.core.giveaway import Giveaway
from ratings.core.tells import telling_phrases
from ratings.models import Response, Study
from ratings.raters import journey, recruitment
from ratings.studies import blinding_review
from ratings.studies.giveaway_remedies import remedy_giveaways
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
    assert page.index('<details class="card">') < page.index("“Great question, friend”")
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
    remedy_giveaways(study=study, remedy="accept", by=None)
    researcher_client.post(PAGE, {"action": "open"})
    study.refresh_from_db()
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


def test_the_page_opens_no_study_whose_marks_fall_on_one_system(study, researcher_client):
    assert researcher_client.get(PAGE).context["giveaways"] == [Giveaway("mark", "detailed", 6, 6)]
    researcher_client.post(PAGE, {"action": "open"})
    assert Study.objects.get().state == "draft"
    researcher_client.post(PAGE, {"action": "add", "new_phrase": "scholar"})
    researcher_client.post(PAGE, {"action": "open"})
    assert Study.objects.get().state == "open"


def test_no_rater_begins_between_a_commands_phrases(study, monkeypatch):
    [invited], strike = recruitment.invite(study=study, count=1), blinding_review.strike_phrase

    def strike_and_begin(**arguments):
        strike(**arguments)
        with pytest.raises(UserError, match="changing the study"):
            journey.begin(rater=invited.rater)

    monkeypatch.setattr(blinding_review, "strike_phrase", strike_and_begin)
    phrases = ["--strike", "friend", "--strike", "See", "--keep", "See"]
    call_command("study", "blinding", "pilot", *phrases, stdout=io.StringIO())
    assert "friend" not in shown("concise")[0]
    assert "See" in shown("concise")[0]
    journey.begin(rater=invited.rater)


def test_a_command_with_an_unknown_phrase_changes_nothing(study):
    with pytest.raises(CommandError, match="holds 'zebra'"):
        call_command("study", "blinding", "pilot", "--strike", "friend", "--strike", "zebra")
    assert "friend" in shown("concise")[0]
