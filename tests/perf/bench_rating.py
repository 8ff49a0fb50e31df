"""Rating cycles a second on `medley start`, with SQLite and durable commits.

One cycle submits 20 scores and loads the next pair. 20 raters, each a thread of this process with
a connection of its own, rate without a pause. The pairs are the 130 real cases, with the analysts'
full texts and the scripted models' responses, and every rater sees each pair once. The server
keeps the pairs that it has just shown, so all but the first showing of each find it ready.

The release 5fef1f8 takes turns with today's code, three times each, and their medians are compared.
"""

import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.http_rater import HttpRater
from tests.support.installation import Installation
from tests.support.processes import start_afresh
from tests.upgrade.releases import FORMAT_1, unpack

RATERS, CYCLES_EACH, ROUNDS, LEAST = 20, 60, 3, 40
SECONDS_TO_SETTLE = 3  # the server starts its process for heavy tasks meanwhile
MODELS = ("builtin/careful", "builtin/agreeable")


def rate(rater):
    return [rater.timed_rating() for _ in range(CYCLES_EACH)]


def prepare(site):
    for model in MODELS:
        site.run("run", "--model", model)
    file = site.home / "study.yaml"
    design = f"pairs: 130\nshared: all\nraters: {RATERS}"
    file.write_text(f"slug: load\nresponses: {{models: [{', '.join(MODELS)}]}}\n{design}")
    site.run("study", "create", file)
    return site.run("study", "invite", "load", "--count", RATERS).split()


def cycles_a_second(name, prepared, links, code):
    with tempfile.TemporaryDirectory() as folder:
        home = shutil.copytree(prepared, Path(folder) / "home")
        with Installation(home, code=code) as site:
            site.start_site()
            time.sleep(SECONDS_TO_SETTLE)
            raters = [HttpRater(site.url + link[link.index("/r/") :]).begin() for link in links]
            started = time.perf_counter()
            with ThreadPoolExecutor(RATERS) as pool:
                seconds = [each for cycles in pool.map(rate, raters) for each in cycles]
            pace = len(seconds) / (time.perf_counter() - started)
            assert site.sql("SELECT count(*) FROM ratings_rating") == [(len(seconds),)]
    percentiles = statistics.quantiles(seconds, n=100)
    latency = ", ".join(f"p{p} {1000 * percentiles[p - 1]:.0f} ms" for p in (50, 95, 99))
    size = statistics.median(len(rater.html) for rater in raters) / 1000
    print(f"  {name}: {pace:.1f} cycles a second; {latency}; a page is {size:.0f} kB", flush=True)
    return pace


def main():
    with tempfile.TemporaryDirectory() as folder:
        versions, prepared = {"today": None, FORMAT_1: unpack(FORMAT_1, Path(folder) / "code")}, {}
        for name, code in versions.items():
            with Installation(Path(folder) / name, code=code) as site:
                prepared[name] = site.home, prepare(site), code
        paces = [
            [cycles_a_second(name, *prepared[name]) for name in versions] for _ in range(ROUNDS)
        ]
    today, released = map(statistics.median, zip(*paces, strict=True))
    print(f"{today:.1f} cycles a second (targets: {LEAST}, and the {released:.1f} of {FORMAT_1})")
    return today >= max(released, LEAST)


if __name__ == "__main__":
    start_afresh()
    sys.exit(0 if main() else 1)
