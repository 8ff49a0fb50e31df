"""The main job: two runs, a study, two raters in Chromium, and the report."""

import io
import json
from random import Random

import pandas as pd
import pytest
from django.core.management import call_command
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from tests.journeys.browsing import begin, heading, type_scores, visitor


def medley(*arguments):
    call_command(*map(str, arguments), stdout=(printed := io.StringIO()), stderr=io.StringIO())
    return printed.getvalue()


def rate_by_keyboard(page, link, rng):
    """Return everything that the browser was sent."""
    sent = []

    def record(route):
        response = route.fetch(max_redirects=0)
        sent.append(f"{response.url} {response.headers} {response.text()}")
        route.fulfill(response=response)

    page.route("**/*", record)
    begin(page, link)
    while heading(page).startswith("Pair"):
        sent.append(page.content())
        longer = [len(text) > 1500 for text in page.locator(".pane-text").all_inner_texts()]
        type_scores(page, "".join(str(rng.randint(0, 2) + each) for each in longer * 10))
    assert "You have finished" in page.content()
    assert page.faults == []
    return "\n".join(sent)


def test_the_report_equals_scikit_learn_and_scipy(browser, live_server, two_runs, tmp_path):
    models = ", ".join(run.model for run in two_runs)
    file = tmp_path / "study.yaml"
    file.write_text(f"slug: pilot\nresponses: {{models: [{models}]}}\npairs: 6\nshared: 4")
    medley("study", "create", file)
    for seed, link in enumerate(medley("study", "invite", "pilot", "--count", 2).split()):
        sent = rate_by_keyboard(visitor(browser, live_server), link, Random(seed)).lower()
        assert "analyst a" in sent
        for secret in ("builtin", "agreeable", "keyword", "judge", "pilot"):
            assert secret not in sent

    table = pd.read_csv(io.StringIO(medley("study", "export", "pilot")))
    report = json.loads(medley("study", "report", "pilot", "--json"))["values"]
    said = {(v["statistic"], v["criterion"], tuple(v["raters"])): v["value"] for v in report}
    wide = table.pivot(index=["item", "criterion"], columns="rater", values="score")
    [judge] = table.rater[table.rater_kind == "judge"].unique()
    both = wide[["R01", "R02"]].dropna()
    assert len(both) == 4 * 2 * 10
    kappa = cohen_kappa_score(both.R01, both.R02, labels=[0, 1, 2, 3], weights="quadratic")
    assert said["kappa_quadratic", "*", ("R01", "R02")] == pytest.approx(kappa)
    rho = stats.spearmanr(wide[judge].round(9), wide[["R01", "R02"]].mean(axis=1)).statistic
    assert said["spearman", "*", (judge,)] == pytest.approx(rho)
    composite = table[table.rater_kind == "human"].groupby(["arm", "cluster"]).score.mean()
    difference = (composite[1] - composite[2]).mean()
    assert said["paired_difference", "composite", ()] == pytest.approx(difference)
