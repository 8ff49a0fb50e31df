"""How far does calibration lift a real judge, and does it get an undeserving one supported?

Targets: with 70% of SummEval held out, kappa of 0.48 for gpt-4o+calibrated and 0.50 for the jury,
in at most twice the plain analysis's time. In seeded studies with three raters: no calibrated
random or constant judge is supported; a calibrated judge that is worse by the margin is supported
in at most 5%, however the raters differ in severity; and so is the best of ten such judges.
"""

import argparse
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from benchmark.core.scales import Scale
from ratings.formats.scores.declared import declare
from ratings.formats.spellings import JUDGE
from ratings.stats.calibration.comparing import as_it_is, cross_validate
from ratings.stats.calibration.fit import on_the_scale
from ratings.stats.calibration.fitting import fit_judge, fitted_rows
from ratings.stats.calibration.regression import Lessons, learn
from ratings.stats.holdout import held_out
from ratings.stats.judges import gap
from ratings.stats.settings import Settings, Tuned
from ratings.stats.simulation import CUTS
from ratings.stats.standard import Standard
from ratings.stats.table.encode import encode, joined
from ratings.stats.verdicts import deciding
from ratings.stats.verdicts.rule import SUPPORTED
from tests.ratings.stats.simulated import as_frame, as_ratings
from tests.ratings.stats.simulated_answers import latent
from tests.support.uploading import check_file, checked_frame

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("MEDLEY_TEST_SHARED", ROOT.parent / "shared"), "ratings")
TABLES = {"summeval": "1-5", "hanna": "1-5", "llmfao": None}
LEAST_KAPPA = {"gpt-4o+calibrated": 0.48, "jury": 0.50}
MARGIN, TUNING, HELD_OUT, DIMENSIONS = 0.1, 20, 50, 5
WITH_ITS_PARENT = {"candidates": 2, "chosen": {"fit"}}


def timed(checked):
    start = time.process_time()
    return checked.analyse().result, time.process_time() - start


def on_public_ratings(name, scale):
    """Yields the targets that are missed."""
    holdout = 0.3 if name == "llmfao" else 0.7  # it has 13 cases
    plain = check_file(SHARED / f"{name}.csv", name=name, scale=scale, holdout=holdout)
    fitting = replace(plain, settings=plain.settings.model_copy(update={"calibrate": True}))
    before = min(timed(plain)[1] for _ in range(2))
    result, after = timed(fitting)
    print(f"{name}, holdout {holdout}: {before:.1f} s plain, {after:.1f} s calibrated")
    for judge, found in result.held_out.judges.items():
        print(f"  {judge}: {found.judge_kappa}; raters {found.human_kappa}; {found.verdict}")
        if name == "summeval" and found.judge_kappa.value < LEAST_KAPPA.get(judge, -1):
            yield f"the kappa of {judge}"
    if name == "summeval" and after > 2 * before:
        yield "the time"
    if name == "llmfao":
        cross_validated(plain)


def cross_validated(checked):
    """Its 13 cases leave too few on one side of any split."""
    given, cases = (checked.rows, checked.settings), set(checked.rows["cluster"])
    for parents in (["gpt3"], ["gpt4"], ["gpt3", "gpt4"]):
        [plain] = as_it_is(*given, parents[-1], cases)
        [fitted] = cross_validate(*given, parents, cases)
        print(
            f"  cross-validated {parents}: {fitted.judge_kappa}; {parents[-1]} as it is "
            f"{plain.judge_kappa}; raters {fitted.raters_kappa}"
        )


def over_splits(splits):
    checked = check_file(SHARED / "summeval.csv", name="summeval", scale="1-5")
    rows, cases = checked.rows, set(checked.rows["cluster"])
    everyone = sorted(set(rows["rater"][rows["rater_kind"] == JUDGE]))
    for name, parents in (("gpt-4o+calibrated", ["gpt-4o"]), ("jury", everyone)):
        for holdout in (0.9, 0.7):
            tunings = (cases - held_out(cases, proportion=holdout, seed=s) for s in range(splits))
            found = [
                gap.measure(calibrated(rows, checked.settings, parents, each), "fit").kappas()[1][0]
                for each in tunings
            ]
            print(
                f"  {name}, holdout {holdout}, {splits} splits: mean {np.mean(found):.3f}, "
                f"from {min(found):.3f} to {max(found):.3f}"
            )


def calibrated(rows, settings, parents, tuning):
    fit = fit_judge(rows, settings, parents, tuning)
    both = joined(rows[rows["rater_kind"] != JUDGE], fitted_rows(rows, fit, "fit"))
    return encode(both, settings.model_copy(update={"tuned": {"fit": Tuned(cases=fit.cases)}}))


def calibrated_quickly(scores):
    """What `calibrated` gives for simulated scores, without the table, for thousands of studies."""
    scale, judged = Scale(0, 3), scores[-1].reshape(-1, DIMENSIONS) * 1.0
    units, fitted = np.arange(2 * TUNING), []
    for dimension in range(DIMENSIONS):
        given = scores[:-1, :TUNING, :, dimension].ravel() * 1.0
        line = learn(Lessons(scale, judged[units], units // 2, np.tile(units, 3), given))
        totals = judged[2 * TUNING :] @ line.weights + line.intercepts
        fitted.append(on_the_scale(totals, scale, np.zeros(0)))
    return as_ratings(scores[:, TUNING:]).with_judge("fit", np.column_stack(fitted).ravel())


def check_the_quick_way():
    scores = np.digitize(latent(np.random.default_rng(0), (30, 2 * DIMENSIONS)), CUTS)
    scores = scores.reshape(4, 30, 2, DIMENSIONS)
    table = as_frame(scores)
    table["cluster"] = table["cluster"].str[1:].str.zfill(2)
    rows, settings = checked_frame(table, declare((0, 3))).rows, Settings(scale=Scale(0, 3))
    slowly = calibrated(rows, settings, ["judge"], [f"{case:02}" for case in range(TUNING)])
    one, other = (
        gap.measure(d, "fit").kappas()[1][0] for d in (slowly, calibrated_quickly(scores))
    )
    assert abs(one - other) < 1e-4


def study(rng, *, cases=HELD_OUT, noise=1.0, severity=0.0, judge=None):
    """The calibrated judge of one study. `severity` sets the outer raters off from the middle."""
    felt = latent(rng, (TUNING + cases, 2 * DIMENSIONS), judge_noise=noise)
    felt += np.array([-severity, 0, severity, 0.5])[:, None, None]
    scores = np.digitize(felt, CUTS)
    if judge:
        scores[-1] = judge(rng, scores[-1].shape)
    return calibrated_quickly(scores.reshape(4, -1, 2, DIMENSIONS))


def is_supported(data, judge, **standard):
    held_to = Standard(MARGIN, **standard)
    found = next(deciding.on_the_pool(data, judge, gap.measure(data, judge), held_to))
    return found.verdict == SUPPORTED


def supported(studies, **design):
    """With the guard on severity, and without it."""
    rng = np.random.default_rng(1)
    found = []
    for data in (study(rng, **design) for _ in range(studies)):
        unguarded = is_supported(data, "fit", **WITH_ITS_PARENT)
        guarded = unguarded and is_supported(data, "fit", fitted={"fit"}, **WITH_ITS_PARENT)
        found.append([guarded, unguarded])
    return np.mean(found, axis=0)


def at_the_margin(make, judge, draws):
    """The judge's noise at which its true gap is minus the margin."""

    def excess(noise):
        rng = np.random.default_rng(0)
        kappas = [gap.measure(make(rng, noise), judge).kappas() for _ in range(draws)]
        return np.mean([judged[0] - people[0] for people, judged in kappas]) + MARGIN

    return brentq(excess, 1, 4, xtol=0.005)


def fitted_judges(studies):
    check_the_quick_way()
    blind = {"random": lambda rng, shape: rng.integers(4, size=shape), "constant": lambda *_: 2}
    for name, judge in blind.items():
        for cases in (12, HELD_OUT):
            through, _ = supported(studies // 2, judge=judge, cases=cases)
            print(f"A calibrated {name} judge, {cases} cases: supported in {through:.1%}")
            yield from [f"a {name} judge"] if through else []
    noise = at_the_margin(lambda rng, noise: study(rng, cases=300, noise=noise), "fit", 12)
    for severity in (0, 0.3, 0.6):
        through, unguarded = supported(studies, noise=noise, severity=severity)
        print(
            f"Calibrated and worse by the margin, severity {severity}: supported in "
            f"{through:.1%}, and in {unguarded:.1%} without the guard"
        )
        yield from [f"severity {severity}"] if through > 0.05 else []
    through, _ = supported(studies // 2, severity=0.3)
    print(f"Calibrated, with a rater's noise, severity 0.3: supported in {through:.1%}")


def ten_judges(rng, noise, cases):
    """Three raters, and ten judges whose errors are independent."""
    shared, *own = (latent(rng, (cases, 2 * DIMENSIONS), raters=0, own=0)[0] for _ in range(14))
    own = 0.8 * np.array(own)
    own[3:] *= noise
    scores = np.digitize(shared + own, CUTS).reshape(13, cases, 2, DIMENSIONS)
    judges = {f"j{n}": each.ravel() * 1.0 for n, each in enumerate(scores[3:])}
    return replace(as_ratings(scores[:4]), judges=judges)


def best_of_ten(studies):
    noise = at_the_margin(lambda rng, noise: ten_judges(rng, noise, 5000), "j0", 4)
    for cases in (24, HELD_OUT):
        rng, found = np.random.default_rng(2), []
        for data in (ten_judges(rng, noise, cases) for _ in range(studies)):
            passed = [judge for judge in data.judges if is_supported(data, judge)]
            allowing = {"candidates": 10, "chosen": frozenset(passed)}
            found.append([any(is_supported(data, j, **allowing) for j in passed), bool(passed)])
        through, naive = np.mean(found, axis=0)
        print(f"Best of ten, {cases} cases: {through:.1%}, and {naive:.1%} with no allowance")
        yield from [f"the best of ten at {cases} cases"] if through > 0.05 else []


def public_ratings(_):
    if not SHARED.is_dir():
        print("The reference files are absent, so real judges are not measured.")
        return
    for name, scale in TABLES.items():
        yield from on_public_ratings(name, scale)
    over_splits(12)


def main():
    parts = {"public": public_ratings, "fitted": fitted_judges, "ten": best_of_ten}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    chosen = [parts[options.only]] if options.only else parts.values()
    if missed := [each for part in chosen for each in part(options.studies)]:
        sys.exit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
