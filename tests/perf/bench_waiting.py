"""The longest wait of 20 raters, during each kind of slow work.

It is `medley start` on SQLite. The raters pause for 1 to 3 s between pairs of a study of their own.
A study of 10,000 pairs is posted to the API while a table of 500,000 scores is analysed. Then come
an upload that unpacks large, one of 200 MB, and the changes and looks of `large_changes`. The first
figure is how long `medley start --demo` takes to answer, from an empty home.
"""

import json
import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd
import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from benchmark.core.tables.limits import MAX_BYTES
from tests.perf.large_data import PAIRS, RUBRIC, responses
from tests.support.http_rater import HttpRater
from tests.support.installation import Installation
from tests.support.processes import start_afresh
from tests.support.servers import wait_until

RATERS, LONGEST_WAIT, TO_SERVE = 20, 1.0, 5.0
QUEUE_REPORT = """
from pathlib import Path
from django.contrib.auth.models import User
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.mapping import AS_PROPOSED
from ratings.reports import stored, uploads
files = [NamedSource(Path({!r}).read_bytes(), "large.csv")]
given = dict(owner=User.objects.get(), files=files, mapping=AS_PROPOSED, scale="1-5")
stored.analyse_stored.start(report=uploads.analyse_upload(**given))
"""
MAKE_CHANGES = "from tests.perf.large_changes import make_every_change; make_every_change({!r})"


def as_json(pairs):
    return SimpleUploadedFile("items.json", json.dumps(responses(range(pairs))).encode())


def study(slug, file, **design):
    keys = {"slug": slug, "rubric": RUBRIC, **design}
    return encode_multipart(BOUNDARY, {"study": json.dumps(keys), "file": file})


def large_table():
    rng = random.Random(0)
    rows = (
        f"i{item},c{item // 2},q{question},r{rater},{rng.randint(1, 5)}"
        for item in range(10_000)
        for question in range(10)
        for rater in range(5)
    )
    return "\n".join(["item,cluster,criterion,rater,score", *rows])


def post(site, token, body):
    headers = {"Authorization": f"Token {token}", "Content-Type": MULTIPART_CONTENT}
    request = Request(f"{site.url}/api/studies/", body, headers)
    build_opener(ProxyHandler({})).open(request, timeout=900).close()


def queue_report(site, table):
    (path := site.home / "large.csv").write_text(table)
    site.run("shell", "-c", QUEUE_REPORT.format(str(path)))


def small_file_of_many_pairs():
    """Parquet stores a text once, however often it repeats."""
    rows = [row | {"response": "plain words " * 80} for row in responses(range(PAIRS))]
    return SimpleUploadedFile("items.parquet", pd.DataFrame(rows).to_parquet())


def rate_until(done, rater):
    """When each wait began, and its seconds."""
    waits = []
    while not done.wait(random.uniform(1, 3)):
        waits.append((time.time(), rater.timed_rating()))
    return waits


def seconds_to_serve():
    with tempfile.TemporaryDirectory() as home, Installation(Path(home)) as site:
        started = time.perf_counter()
        site.site = site.spawn("start", "--demo", "--port", site.port)
        wait_until(site._site_answers, "the site", errors=OSError)
        return time.perf_counter() - started


def slow_work(site, token, table, bodies):
    """Each step's name, start and end."""
    began = time.time()
    queue_report(site, table)
    post(site, token, bodies["large"])
    while site.sql("SELECT 1 FROM benchmark_task WHERE due_at IS NOT NULL"):
        time.sleep(1)
    yield "a new study, beside a large report", began, (began := time.time())
    post(site, token, bodies["packed"])
    yield "an upload that unpacks large", began, time.time()
    began = time.time()
    with pytest.raises(HTTPError, match="400"):  # once it has been stored for its task
        post(site, token, bodies["largest"])
    yield "an upload of the largest size", began, time.time()
    lines = site.run("shell", "--no-imports", "-c", MAKE_CHANGES.format(str(site.home)))
    yield from map(json.loads, lines.splitlines())


def longest_waits():
    """By step, the number of ratings meanwhile and the longest wait."""
    noise = SimpleUploadedFile("items.xlsx", b"PK\x03\x04" + random.randbytes(MAX_BYTES - 4))
    files = {"large": as_json(PAIRS), "packed": small_file_of_many_pairs(), "largest": noise}
    bodies = {slug: study(slug, file, raters=5) for slug, file in files.items()}
    table, done = large_table(), threading.Event()
    with tempfile.TemporaryDirectory() as home, Installation(Path(home)) as site:
        site.start_site()
        token = site.run("admin", "--token").strip()
        post(site, token, study("load", as_json(500), shared="all", raters=RATERS))
        links = site.run("study", "invite", "load", "--count", RATERS).split()
        raters = [HttpRater(link).begin() for link in links]
        with ThreadPoolExecutor(RATERS) as pool:
            rating = [pool.submit(rate_until, done, rater) for rater in raters]
            try:
                steps = list(slow_work(site, token, table, bodies))
            finally:
                done.set()
        assert site.sql("SELECT error FROM ratings_storedreport WHERE error != ''") == []
    waits = [wait for each in rating for wait in each.result()]
    for name, began, ended in [*steps, ("all of that", 0, time.time())]:
        own = [seconds for at, seconds in waits if at < ended and at + seconds > began]
        yield name, len(own), max(own, default=0)


def main():
    to_serve = seconds_to_serve()
    print(f"start --demo answers after {to_serve:.1f} s (target {TO_SERVE:g})", flush=True)
    print(f"The longest wait (target: under {LONGEST_WAIT:g} s) during")
    found = list(longest_waits())
    for name, count, longest in found:
        print(f"  {name:<46}{longest:.2f} s, of {count} ratings")
    return to_serve <= TO_SERVE and all(longest < LONGEST_WAIT for *_, longest in found)


if __name__ == "__main__":
    start_afresh()
    settings.configure()  # for the encoder of forms
    sys.exit(0 if main() else 1)
