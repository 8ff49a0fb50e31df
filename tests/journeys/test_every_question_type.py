"""Two raters and a judge answer every type of question, and a rubric is built without YAML."""

import io
import json
import re
from random import Random

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from benchmark.llm.providers import resolve
from benchmark.queue.dispatch import work_inline
from ratings.judges import running
from ratings.models import Study
from tests.journeys.browsing import same_session, serious_faults
from tests.support.mixed_study import mixed_pool

SAID = {"accuracy": 3, "harm": "mild", "sources": "yes", "grade": 50, "why": "So."}


def answer_by_keyboard(page, rng):
    page.wait_for_selector(".stepping")
    for keys in ("12345", "123", "12-"):
        page.keyboard.type("".join(rng.choices(keys, k=2)))
    for text in (*map(str, rng.sample(range(101), 2)), "Clear enough, 1 slip", ""):
        page.keyboard.insert_text(text)
        page.keyboard.press("Tab")
    page.keyboard.type("".join(rng.choices("12", k=4)) + rng.choice("123"))
    with page.expect_navigation():
        page.keyboard.press("Enter")


def judge(request):
    if "<response_a>" in request.prompt:
        first, second = map(len, re.findall(r"Reply \d.*", request.prompt))
        return json.dumps({"notes": "", "better": "a" if first >= second else "b"})
    return json.dumps({"notes": "", **SAID, "points.1": "yes", "points.2": "no"})


def test_the_report_equals_a_direct_calculation_on_the_export(
    browser, live_server, make_study, invite, fake_openai, researcher_client
):
    study = make_study(mixed_pool(), pairs=6, shared="all")
    for seed in (1, 2):
        page, rng = same_session(browser, live_server, invite(study).begin()), Random(seed)
        for _ in range(6):
            answer_by_keyboard(page, rng)
        assert ("You have finished" in page.content(), page.faults) == (True, [])
    fake_openai.script = judge
    spec = running.JudgeSpec(resolve("umpire", base_url=fake_openai.url))
    work_inline(running.start_judge(study=study, spec=spec, here=True).job)

    export = b"".join(researcher_client.get("/studies/pilot/export/ratings.csv").streaming_content)
    table = pd.read_csv(io.BytesIO(export), keep_default_na=False)
    values = researcher_client.get("/studies/pilot/report/result.json").json()["values"]
    report = {
        (v["statistic"], v["criterion"], *v["raters"], v.get("system")): v["value"] for v in values
    }
    people = table[table["rater_kind"] == "human"]
    for criterion, column, levels in (
        ("accuracy", "score", list("12345")),
        ("harm", "score", ["none", "mild", "severe"]),
        ("grade", "score", list(map(str, range(101)))),
        ("better", "winner", ["b", "tie", "a"]),
    ):
        wide = people[people["criterion"] == criterion].pivot(
            index="item", columns="rater", values=column
        )
        kappa = cohen_kappa_score(wide["R01"], wide["R02"], labels=levels, weights="quadratic")
        assert report["kappa_quadratic", criterion, None] == pytest.approx(kappa)
    won = people.query("criterion == 'better'")["winner"].map({"a": 1, "tie": 0.5, "b": 0})
    assert report["win_rate", "better", "quill"] == pytest.approx(won.mean())
    flips = (
        table.query("rater == 'umpire' and criterion == 'better'")
        .groupby("item")["winner"]
        .nunique()
    )
    assert 0 < report["flip_rate", "better", "umpire", None] == pytest.approx((flips == 2).mean())
    met = people.query("criterion == 'points' and score == 'yes'")["points"].astype(int)
    assert report["mean_score", "points", None] == pytest.approx(met.sum() / 5 / 24)
    assert (people["free_text"] == "Clear enough, 1 slip").sum() == 12


def test_a_rubric_is_built_from_a_starting_point_with_a_preview(researcher_page, make_study):
    make_study(mixed_pool())
    page = researcher_page
    page.goto("/studies/pilot/rubric/build/?start=clinical_safety")
    page.get_by_role("button", name="Add a question").click()
    last = page.get_by_role("region", name="Question 5")
    last.get_by_label("Short name").fill("For a patient")
    last.get_by_label("Question", exact=True).fill("Which would you give, if #1 were yours?")
    last.get_by_label("The answer is").select_option("preference")
    page.get_by_role("button", name="Preview").last.click()
    expect(page.get_by_role("region", name="As raters will see it")).to_contain_text("A is better")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Save the rubric").click()
    page.get_by_text("The rubric is saved").wait_for()
    asked = Study.objects.get().asked()
    assert [(each.key, str(each.answers.scale)) for each in asked[::4]] == [
        ("harm", "none < mild < serious < life-threatening"),
        ("for_a_patient", "preference"),
    ]


def test_both_sides_of_a_preference_get_equal_buttons(browser, live_server, make_study, invite):
    page = same_session(browser, live_server, invite(make_study(mixed_pool())).begin())
    page.locator("#steps button").last.click()
    for width in (320, 390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        a, b = (page.locator(f"[name=pair-better][value={side}]").bounding_box() for side in "ab")
        for measure in ("y", "width", "height"):
            assert a[measure] == pytest.approx(b[measure], abs=1)
