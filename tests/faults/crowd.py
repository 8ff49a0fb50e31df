"""Raters who work at once, note what the site acknowledged, and send again what it did not."""

import csv
import io
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from benchmark.llm.scripted import AGREEABLE, CAREFUL
from tests.faults.held_run import CASES, RECOVERY_SECONDS
from tests.support.http_rater import HttpRater
from tests.support.servers import wait_until

RATERS, SCORES_A_RATING = 10, 20
RATINGS = RATERS * CASES
MODELS = (CAREFUL, AGREEABLE)


class PatientRater(HttpRater):
    def __init__(self, link):
        self.acknowledged, self.setbacks = set(), 0
        super().__init__(link)

    def redirected(self, method):
        if method == "POST" and self.on_a_pair:
            self.acknowledged.add(self.address.split("/")[-2])

    def work(self, may_finish, stop):
        while self.on_a_pair and not stop.is_set():
            if len(self.acknowledged) == CASES - 1:
                may_finish.wait()  # so that no rater is done before the fault lands
            try:
                self.rate()
            except (OSError, HTTPException):
                self.setbacks += 1
                time.sleep(0.2)


class Crowd:
    """On entry, a new study's raters are signed in and at work, and some have rated."""

    def __init__(self, installation):
        self.installation, self.slug = installation, f"study-{uuid.uuid4().hex[:8]}"
        file = installation.home / "study.yaml"
        file.write_text(
            f"slug: {self.slug}\nresponses: {{models: [{', '.join(MODELS)}]}}\n"
            f"pairs: {CASES}\nshared: {CASES}\nraters: {RATERS}\n"
        )
        installation.run("study", "create", file)
        self.links = installation.run("study", "invite", self.slug, "--count", RATERS).split()
        self.raters = [PatientRater(link).begin() for link in self.links]
        self.may_finish, self.stop = threading.Event(), threading.Event()
        self.pool = ThreadPoolExecutor(RATERS)

    def __enter__(self):
        self.work = [
            self.pool.submit(rater.work, self.may_finish, self.stop) for rater in self.raters
        ]
        wait_until(lambda: len(self.acknowledged) >= RATERS // 2, "the first ratings", pause=0.01)
        return self

    def __exit__(self, *_):
        self.stop.set()
        self.may_finish.set()
        self.pool.shutdown()
        for rater in self.raters:
            rater.connection.close()

    @property
    def acknowledged(self):
        return set().union(*(rater.acknowledged.copy() for rater in self.raters))

    def wait_until_held_up(self):
        self.may_finish.set()
        wait_until(lambda: all(rater.setbacks for rater in self.raters), "all to meet the fault")

    def stored(self):
        rows = self.installation.sql(
            "SELECT a.code FROM ratings_rating r"
            " JOIN ratings_assignment a ON a.id = r.assignment_id"
            f" JOIN ratings_study s ON s.id = a.study_id AND s.slug = '{self.slug}'"
        )
        return [code for (code,) in rows]

    def check_finished(self):
        """Nobody signed in again, and every rating is there once."""
        self.may_finish.set()
        wait_until(lambda: all(work.done() for work in self.work), "the raters", RECOVERY_SECONDS)
        for work, rater in zip(self.work, self.raters, strict=True):
            work.result()
            assert rater.status == 200
        assert sorted(self.stored()) == sorted(self.acknowledged)
        assert len(self.acknowledged) == RATINGS

    def exported_scores(self):
        rows = csv.DictReader(io.StringIO(self.installation.run("study", "export", self.slug)))
        return [row for row in rows if row["rater_kind"] == "human"]
