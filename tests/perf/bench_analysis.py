"""Time and memory of `medley agreement`, each a whole process: start-up, reading and intervals.

1. SummEval (57,600 rows, 6 judges; a simulated table of its shape where the reference files are
   absent), against one 10,000-resample cluster bootstrap of scikit-learn's kappa for one pair of
   its raters. Target: under a tenth of that time.
2. Ten copies of it under new ids. Target: at most ten times the time and the memory.
3. A simulated study of 5,000 pairs, 500 raters and 500,000 scores with a judge, at a tenth of that
   size and at full size: with 5 raters drawn for each pair, and with 40 pairs that all raters
   share. Target: under 500 MB.

Memory is the process's peak resident size.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

from ratings.stats.simulation import Scenario, simulate
from tests.ratings.stats.simulated import as_frame

ROOT = Path(__file__).resolve().parents[2]
SUMMEVAL = Path(
    os.environ.get("MEDLEY_TEST_SHARED", ROOT.parent / "shared"), "ratings/summeval.csv"
)
# A child's peak counts its parent's size at the fork, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(label, frame, scale):
    with tempfile.TemporaryDirectory() as home:
        frame.to_csv(file := Path(home, "ratings.csv"), index=False)
        command = [
            sys.executable,
            ROOT / "manage.py",
            "agreement",
            file,
            "--scale",
            scale,
            "--json",
        ]
        start = time.perf_counter()
        peak = subprocess.check_output(
            [sys.executable, "-c", LAUNCHER, *command], env=os.environ | {"MEDLEY_HOME": home}
        )
        seconds = time.perf_counter() - start
    megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{label:<44}{len(frame):>9,} rows {seconds:6.1f} s {megabytes:5.0f} MB", flush=True)
    return seconds, megabytes


def summeval():
    if SUMMEVAL.is_file():
        return "SummEval", pd.read_csv(SUMMEVAL)
    scores = simulate(np.random.default_rng(1), Scenario(), pairs=800, raters=8, dimensions=4)
    frame = as_frame(scores + 1)
    frame.loc[frame["rater"] > "h2", "rater_kind"] = "judge"
    frame["cluster"] = frame["cluster"].str[1:].astype(int).floordiv(8).astype(str)
    return "Simulated, of SummEval's shape", frame


def bootstrap_seconds(frame):
    people = frame[frame["rater_kind"] == "human"]
    units = people.pivot(index=["cluster", "item", "criterion"], columns="rater", values="score")
    clusters = [part.to_numpy(int)[:, :2] for _, part in units.groupby("cluster")]
    rng, start = np.random.default_rng(1), time.perf_counter()
    for _ in range(10_000):
        drawn = np.concatenate([clusters[i] for i in rng.integers(0, len(clusters), len(clusters))])
        cohen_kappa_score(*drawn.T, weights="quadratic", labels=range(1, 6))
    return time.perf_counter() - start


def large_study(pairs, raters, shared):
    """Each rater has 50 pairs. Five simulated raters' scores are dealt out among them."""
    rng = np.random.default_rng(2)
    frame = as_frame(simulate(rng, Scenario(), pairs=pairs, raters=5))
    judge, people = (frame[frame["rater_kind"] == kind] for kind in ("judge", "human"))
    case, seat = (people[column].str[1:].astype(int) for column in ("cluster", "rater"))
    if not shared:
        seats = np.array([rng.choice(raters, 5, replace=False) for _ in range(pairs)])
        return pd.concat([people.assign(rater=seats[case, seat]), judge])
    own = people[(case >= shared) & (seat == 0)].assign(rater=case % raters)
    common = people[case < shared]
    everyone = [common[common["rater"] == f"h{r % 5}"].assign(rater=r) for r in range(raters)]
    return pd.concat([own, *everyone, judge])


def main():
    name, frame = summeval()
    seconds, megabytes = measure(name, frame, "1-5")
    baseline = bootstrap_seconds(frame)
    print(f"One bootstrap of one kappa: {baseline:.1f} s, {baseline / seconds:.0f} times as long")
    copies = [
        frame.assign(item=frame["item"] + f"/{n}", cluster=frame["cluster"] + f"/{n}")
        for n in range(10)
    ]
    tenfold = measure("Ten times the rows", pd.concat(copies), "1-5")
    met = {
        "a tenth of the bootstrap's time": seconds < baseline / 10,
        "tenfold time at most": tenfold[0] <= 10 * seconds,
        "tenfold memory at most": tenfold[1] <= 10 * megabytes,
    }
    for shared, design in ((0, "5 raters a pair"), (40, "40 pairs shared")):
        for pairs, raters in ((500, 50), (5000, 500)):
            label = f"{pairs:,} pairs, {raters} raters, {design}"
            _, peak = measure(label, large_study(pairs, raters, shared), "0-3")
            met[f"under 500 MB with {label}"] = peak < 500
    if missed := [target for target, reached in met.items() if not reached]:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
