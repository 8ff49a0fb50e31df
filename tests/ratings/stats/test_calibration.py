import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from benchmark.core.errors import UserError
from benchmark.core.rubric.answers import NOT_APPLICABLE
from ratings.formats.scores.declared import declare
from ratings.formats.spellings import DOES_NOT_APPLY, JUDGE
from ratings.stats.calibration.comparing import as_it_is, cross_validate
from ratings.stats.calibration.fit import parse_fit
from ratings.stats.calibration.fitting import TooFewCasesError, fit_judge, fitted_rows
from ratings.stats.holdout import stratified_held_out
from ratings.stats.settings import Settings
from ratings.stats.simulation import Scenario, simulate
from tests.ratings.stats import simulated_answers as answers
from tests.ratings.stats.simulated import as_frame
from tests.support.uploading import checked_frame

HARSH = Scenario(judge_shift=-1.0, judge_noise=0.4)


def rng():
    return np.random.default_rng(3)


def scores(cases=30):
    return as_frame(simulate(rng(), HARSH, pairs=cases, raters=3, dimensions=3))


def with_a_second_judge(table):
    """It answers as the first rater does."""
    return pd.concat([table, table[table.rater == "h0"].assign(rater="other", rater_kind="judge")])


def in_both_orders(table):
    judged = table[table.rater_kind == "judge"]
    turned = judged.assign(side="right", winner=np.roll(judged.winner, 1))
    return pd.concat([table.assign(side="left"), turned])


def checked(table, scale=None):
    found = checked_frame(table, declare(scale))
    return found.rows, Settings(scales=found.scales)


def cases_in(rows):
    return sorted(rows.cluster.unique())


KINDS = {
    "scores": lambda: (scores(), (0, 3)),
    "ordered": lambda: (answers.labels(rng(), 30, cuts=(-0.5, 0.5)), "l0<l1<l2"),
    "unordered": lambda: (answers.labels(rng(), 30, cuts=(-0.5, 0.5)), "l0,l1,l2"),
    "checklist": lambda: (answers.checklist(rng(), 30), None),
    "votes": lambda: (answers.votes(rng(), 30, systems=4, pairs=3), None),
}


def as_stored(rows, settings):
    """One judge's rows for one response, as a study keeps them."""
    return {
        ".".join(filter(None, [row.criterion, row.entry])): NOT_APPLICABLE
        if row.answer == DOES_NOT_APPLY
        else scale.name_of(row.score)
        if (scale := settings.scales[row.criterion]).labels
        else row.score
        for row in rows.itertuples()
        if row.answer == DOES_NOT_APPLY or not np.isnan(row.score)
    }


@pytest.mark.parametrize("kind", KINDS)
def test_one_response_is_scored_as_the_table_is(kind):
    parents = ["judge", "other"]
    table, scale = KINDS[kind]()
    table = with_a_second_judge(table)
    if kind == "votes":
        table = in_both_orders(table)
    else:
        table = table.astype({"score": object}).reset_index(drop=True)
        judged = table.index[table.rater == "judge"]
        table.loc[judged[[1, 20]], "score"] = NOT_APPLICABLE
        table = table.drop(judged[[8, 33]])
    rows, settings = checked(table, scale)
    fit = fit_judge(rows, settings, parents, cases_in(rows)[12:])
    fit = parse_fit(json.loads(fit.model_dump_json()))
    in_table = fitted_rows(rows, fit, "fitted")
    assert in_table.score.nunique() > 1
    first = rows[(rows.rater_kind == JUDGE) & rows["item"].isin(rows["item"].unique()[:17])]
    for (item, side), own in first.groupby(["item", "side"]):
        given = {name: as_stored(own[own.rater == name], settings) for name in parents}
        points = {f"{row.criterion}.{row.entry}": row.points for row in own.itertuples()}
        expected = in_table[(in_table["item"] == item) & (in_table.side == side)]
        assert fit.scores_for(given, points) == as_stored(expected, settings)


def test_a_missing_input_gives_no_score():
    rows, settings = checked(scores(), (0, 3))
    fit = fit_judge(rows, settings, ["judge"], cases_in(rows))
    assert set(fit.scores_for({"judge": {"d0": 1, "d1": 1, "d2": 1}})) == {"d0", "d1", "d2"}
    for faulty in (None, 7, "good"):
        assert fit.scores_for({"judge": {"d0": 1, "d1": 1, "d2": faulty}}) == {}
    assert fit.scores_for({}) == {}
    abstaining = {"d0": 1, "d1": 1, "d2": NOT_APPLICABLE}
    assert fit.scores_for({"judge": abstaining}) == {"d2": NOT_APPLICABLE}


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_tuning_cases_scores_reach_a_fit(kind):
    rows, settings = checked(*KINDS[kind]())
    tuning = cases_in(rows)[:15]
    changed = rows.assign(system="x", length=np.arange(len(rows)))
    apart = ~rows.cluster.isin(tuning)
    changed.loc[apart, "score"] = rng().permutation(rows.score[apart])
    fit = fit_judge(rows, settings, ["judge"], tuning)
    assert fit.cases == tuning
    assert fit_judge(changed.iloc[::-1], settings, ["judge"], tuning) == fit
    assert fit_judge(changed, settings, ["judge"], cases_in(rows)[:16]) != fit


def test_mirroring_votes_changes_no_fit_and_mirrors_its_votes():
    rows, settings = checked(with_a_second_judge(KINDS["votes"]()[0]))
    fit = fit_judge(rows, settings, ["judge", "other"], cases_in(rows))
    turn = np.where(rows["item"].cat.codes % 2, -1, 1)
    mirrored = rows.assign(score=rows.score * turn)
    assert fit_judge(mirrored, settings, ["judge", "other"], cases_in(rows)) == fit
    one, other, tie = (
        fit.scores_for({"judge": {"preference": 0}, "other": {"preference": vote}})["preference"]
        for vote in (1, -1, 0)
    )
    assert one == -other > tie == 0


def test_labels_that_the_judge_swaps_are_put_right():
    table = answers.labels(rng(), 60, cuts=(-0.5, 0.5), own=0.1)
    swapped = table.score.map({"l0": "l1", "l1": "l2", "l2": "l0"})
    table["score"] = table.score.where(table.rater != "judge", swapped)
    rows, settings = checked(table, "l0,l1,l2")
    fit = fit_judge(rows, settings, ["judge"], cases_in(rows))
    given = [fit.scores_for({"judge": {"overall": each}})["overall"] for each in ("l1", "l2", "l0")]
    assert given == ["l0", "l1", "l2"]


def test_too_few_cases_fit_nothing():
    rows, settings = checked(scores(), (0, 3))
    for attempt in (fit_judge, cross_validate):
        with pytest.raises(TooFewCasesError, match=r"takes 8 tuning cases .* there are 7"):
            attempt(rows, settings, ["judge"], cases_in(rows)[:7])
        with pytest.raises(TooFewCasesError, match="there are 0"):
            attempt(rows, settings, ["judge"], [])
        with pytest.raises(TooFewCasesError, match="there are 0"):
            attempt(rows, settings, ["h0"], cases_in(rows))
    [figures] = cross_validate(rows, settings, ["judge"], cases_in(rows)[:8])
    assert figures.scored == 1


def test_cross_validation_is_comparable_with_the_plain_figure():
    rows, settings = checked(scores(40), (0, 3))
    [plain] = as_it_is(rows, settings, "judge", cases_in(rows))
    [fitted] = cross_validate(rows, settings, ["judge"], cases_in(rows))
    assert fitted.raters_kappa.value == pytest.approx(plain.raters_kappa.value)
    assert fitted.judge_kappa.value > plain.judge_kappa.value + 0.1
    assert fitted.gap.low < fitted.gap.value < fitted.gap.high
    assert fitted.can_be_ranked
    [absent] = as_it_is(rows, settings, "nobody", cases_in(rows))
    assert not absent.can_be_ranked


def test_cross_validation_gives_noise_no_credit():
    table = simulate(rng(), Scenario(), pairs=12, raters=3)
    table[-1] = rng().integers(4, size=table[-1].shape)
    rows, settings = checked(as_frame(table), (0, 3))
    [fitted] = cross_validate(rows, settings, ["judge"], cases_in(rows))
    assert fitted.judge_kappa.value < 0.1


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ('"version":1', '"version":2', "version"),
        ('"version":1', '"code":"x"', "code"),
        ('"parents":["judge"]', '"parents":["x"]', "not among the parents"),
        ('"d0":"0-3"', '"d0":"3"', "not usable"),
        ('"d0":"0-3",', "", "no scale"),
        ('"d0":"0-3"', '"d0":"preference"', "no intercept"),
        ('"d0":"0-3"', '"d0":"a,b"', "label"),
        ('"sign":null', '"sign":"positive"', "checklist"),
        ('"ridge":', '"ridge":-', "ridge"),
    ],
)
def test_a_faulty_fit_is_refused(before, after, message):
    rows, settings = checked(scores(8), (0, 3))
    text = fit_judge(rows, settings, ["judge"], cases_in(rows)).model_dump_json()
    with pytest.raises(UserError, match=message):
        parse_fit(json.loads(text.replace(before, after)))


def test_applying_a_fit_needs_no_pandas():
    code = "import sys, ratings.stats.calibration.fit; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("proportion", [0.05, 0.3, 0.7, 0.95])
def test_a_stratified_split_has_each_stratum_on_both_sides(proportion):
    strata = {
        f"{name}{n}": name for name, size in (("a", 2), ("b", 12), ("c", 86)) for n in range(size)
    }
    apart = stratified_held_out(strata, proportion, 1)
    assert {strata[c] for c in apart} == {strata[c] for c in strata.keys() - apart} == set("abc")
    assert abs(len(apart) - 100 * proportion) <= 1
    assert apart == stratified_held_out(dict(reversed(strata.items())), proportion, 1)
    assert apart != stratified_held_out(strata, proportion, 2)
    assert stratified_held_out(strata, 0, 1) == set()
