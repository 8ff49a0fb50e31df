"""Each kind of change to a study of 10,000 pairs, with simulated ratings. For `medley shell`."""

import csv
import io
import json
import random
import time
from collections import defaultdict
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import product
from pathlib import Path

from django.core.management import call_command

from benchmark.queue.transactions import batches_to_write
from ratings.core.design import DesignChoices
from ratings.models import Rating, Response, Study
from ratings.raters import departures, journey, recruitment, workloads
from ratings.studies import dealing, making
from tests.perf.large_data import PAIRS, QUESTIONS, responses

RATERS = 5


@contextmanager
def step(name):
    """Print when it began and ended, as a line of JSON."""
    time.sleep(1)  # or one wait could span the end of one change and the start of the next
    began = time.time()
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        yield
    print(json.dumps([name, began, time.time()]), flush=True)


def make_every_change(folder):
    folder = Path(folder)
    _before_rating(study := Study.objects.get(slug="large"), folder)
    _during_rating(study, folder)
    _in_rounds(Study.objects.get(slug="copy"), folder)
    with step("delete"):
        call_command("study", "delete", "large", "--yes")


def _before_rating(study, folder):
    with step("strike a phrase"):
        call_command("study", "blinding", "large", "--strike", "plain words about")
    with step("a new design"):
        design = DesignChoices(pairs=PAIRS, raters=RATERS, raters_per_pair=2)
        dealing.change_design(study=study, choices=design, margin=0.1, by=None)
    with step("copy"):
        making.copy_study(study=study, slug="copy", owner=None)
    (file := folder / "further.json").write_text(
        json.dumps(responses(range(PAIRS, PAIRS * 3 // 2)))
    )
    with step("a further file"):
        call_command("study", "extend", "large", "--file", str(file), "--suspects", "keep")


def _during_rating(study, folder):
    with step("invite raters, who begin"):
        first, second, *_ = _raters_who_have_begun(study)
    with step("a further rater"):
        call_command("study", "extend", "large", "--raters", "1")
    with step("import ratings"):
        call_command("import-ratings", "large", _scores(study, ["ann"], folder))
    with step("import a judge's scores"):
        call_command("judge", "import", "large", _scores(study, ["judge-a"], folder))
    with step("exclude a rater, and deal again"):
        departures.exclude(rater=first, reason="Simulated", by=None)
        workloads.fill_gaps(study=study, by=None)
    with step("undo the exclusion"):
        departures.include(rater=first, by=None)
    with step("a rater drops out, and the others take over"):
        departures.mark_dropped(rater=second, by=None)
        workloads.spread_freed_work(study=study, by=None)
    with step("a rater withdraws their ratings"):
        ann = study.raters.get(route="imported")
        departures.withdraw(rater=ann, delete_ratings=True, erase_details=True, by=None)


def _in_rounds(study, folder):
    with step("a design in rounds"):
        design = DesignChoices(rounds=(12, 24, PAIRS), raters=RATERS, raters_per_pair=2)
        dealing.change_design(study=study, choices=design, margin=0.1, by=None)
        call_command("study", "open", "copy")
        _raters_who_have_begun(study)
        call_command("judge", "import", "copy", _scores(study, ["judge-a"], folder))
    with step("two looks, and the round that follows"):
        _rate_all(study)
        call_command("study", "rounds", study.slug)
    assert study.drawn_pairs.count() == PAIRS, "a look stopped the rounds"
    with step("the last look"):
        _rate_all(study)
        call_command("study", "rounds", study.slug)
    assert study.looks.count() == 3


def _raters_who_have_begun(study):
    study.refresh_from_db()
    raters = [each.rater for each in recruitment.invite(study=study, count=RATERS)]
    for rater in raters:
        journey.give_consent(rater=rater, version=study.consent_version)
        journey.begin(rater=rater)
    return raters


def _noisy_scores(key, rng):
    """Around a response's own level, so that raters and the judge agree in part."""
    level = random.Random(key).uniform(1, 5)
    return {each: min(5, max(1, round(rng.gauss(level, 1.2)))) for each in QUESTIONS}


def _scores(study, raters, folder):
    rng, keys = random.Random(0), Response.objects.filter(pair__study=study).values_list("key")
    with (path := folder / "scores.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["item", "rater", *QUESTIONS])
        writer.writeheader()
        for [key], rater in product(keys, raters):
            writer.writerow({"item": key, "rater": rater, **_noisy_scores(key, rng)})
    return str(path)


def _rate_all(study):
    rng, keys = random.Random(1), defaultdict(dict)
    for pair, arm, key in Response.objects.filter(pair__study=study).values_list(
        "pair", "arm", "key"
    ):
        keys[pair][arm] = key
    for batch in batches_to_write(list(study.assignments.unrated().values_list("pk", "pair"))):
        Rating.objects.bulk_create(
            Rating(
                assignment_id=pk,
                version=1,
                scores={arm: _noisy_scores(key, rng) for arm, key in keys[pair].items()},
            )
            for pk, pair in batch
        )
        study.assignments.filter(pk__in=[pk for pk, _ in batch]).update(version=1)
