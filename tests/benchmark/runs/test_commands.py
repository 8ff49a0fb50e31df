import io
import json
import signal
import subprocess
import threading

import pytest
from django.core.management import CommandError, call_command

from benchmark.models import Endpoint, Run
from benchmark.queue.dispatch import work_inline
from tests.support.fake_openai import FakeOpenAI, error


@pytest.fixture
def command(dataset, monkeypatch):
    """Run a command in this process. Its jobs are worked in this thread, which is quicker."""
    monkeypatch.setattr(
        "benchmark.management.calling.work_jobs",
        lambda job_list, *_: {job.pk: work_inline(job) for job in job_list},
    )

    def run(line):
        call_command(*line.split(), stdout=(out := io.StringIO()), stderr=io.StringIO())
        return out.getvalue()

    return run


def test_ctrl_c_stops_the_spending_and_the_same_command_finishes(medley, dataset_folder, tmp_path):
    medley("dataset", "fetch", "--from", dataset_folder)
    under_way = threading.Event()
    with FakeOpenAI(latency=0.2, script=lambda request: under_way.set()) as server:
        line = [
            "run",
            "--model",
            "m",
            "--judge",
            "j",
            "--base-url",
            server.url,
            "--output",
            "out.json",
        ]
        slowly = [*medley.argv, *line, "--concurrency", "1"]
        with subprocess.Popen(
            slowly, env=medley.env, cwd=tmp_path, stderr=subprocess.PIPE, text=True
        ) as process:
            assert under_way.wait(60)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        assert (process.returncode, len(server.requests) < 24) == (130, True)
        server.latency = 0
        done = medley(*line, "--concurrency", "8")
    assert "6 scored, 0 failed" in done.stdout
    assert len(server.requests) == 24
    assert [entry["status"] for entry in json.loads((tmp_path / "out.json").read_text())] == [
        "ok"
    ] * 6


def test_an_unjudged_case_is_an_error_after_the_file_is_written(command, fake_openai, tmp_path):
    fake_openai.script = lambda request: "No." if request.step == "judge" else None
    with pytest.raises(CommandError, match=r"1 of 1 cases have no score.*No scores from j"):
        command(
            f"run --model m --judge j --base-url {fake_openai.url} --limit 1 --output {tmp_path}/o"
        )
    assert json.loads(command(f"score {tmp_path}/o"))[0]["status"] == "unjudged"
    [entry] = json.loads(command("leaderboard --json"))["models"]
    assert (entry["n"], entry["unjudged"], entry["mms"]) == (0, 1, None)


def test_a_pause_names_its_cause(command, fake_openai):
    fake_openai.script = lambda request: error(402)
    with pytest.raises(CommandError, match=r"Paused.*out of credit"):
        command(f"run --model m --base-url {fake_openai.url}")
    fake_openai.script = None
    assert "6 scored" in command("runs resume m")


def test_cases_that_a_pause_left_are_not_counted_as_failures(command, fake_openai):
    with pytest.raises(CommandError, match=r"cap of 1 .* --no-caps"):
        command(f"run --model m --base-url {fake_openai.url} --limit 2 --max-calls 1")
    assert "0 scored, 0 failed, 0 unjudged, 2 not finished" in command("runs rescore m")
    headings, row = (line.split() for line in command("leaderboard").splitlines()[1:3])
    assert row[headings.index("Pending")] == "2"


def test_the_summary_names_every_judge_behind_the_score(command, fake_openai):
    line = f"run --model m --base-url {fake_openai.url} --limit 1"
    command(f"{line} --judge first")
    assert "judged by first, second" in command(f"{line} --judge second")


def test_several_models_and_seeds_make_a_run_each(command, tmp_path):
    models = "--model builtin/careful --model builtin/agreeable"
    command(f"run {models} --seed 0 --seed 1 --domain medical --per-domain 1 --output {tmp_path}/o")
    assert Run.objects.count() == 4
    assert command(f"import {tmp_path}/o").count("1 scored") == 4
    assert "MMS" in command("leaderboard --compare builtin/careful builtin/agreeable")
    assert "Rules-only MMS" in command("leaderboard")
    assert command("runs").count("(imported)") == 4


def test_a_run_can_be_judged_rescored_and_exported_later(command):
    command("run --model builtin/careful --limit 1")
    assert "1 call," in command(
        "runs judge builtin/careful --judge builtin/keyword-judge --estimate"
    )
    judged = command("runs judge builtin/careful --judge builtin/keyword-judge")
    assert "rules-only" not in judged
    assert command("runs rescore builtin/careful") == judged
    assert len(json.loads(command("runs export builtin/careful"))[0]["judged"]) == 10


def test_an_estimate_needs_no_key_and_starts_nothing(command):
    line = command(
        "run --model gpt-4.1 --judge claude-x --price 2,8 --price claude-x=1,5 --estimate"
    )
    assert "24 calls" in line
    assert "costing about $" in line
    assert not Run.objects.exists()


def test_the_models_key_reaches_a_judge_only_on_the_same_endpoint(
    command, fake_openai, monkeypatch
):
    monkeypatch.setenv("LAB_KEY", "made-up-key")
    line = f"run --model m --base-url {fake_openai.url} --api-key-env LAB_KEY --limit 1"
    with FakeOpenAI() as other:
        command(f"{line} --judge near")
        command(f"{line} --judge far --judge-base-url {other.url}")
    assert fake_openai.asked("judge")[0].headers["authorization"] == "Bearer made-up-key"
    assert "authorization" not in other.requests[0].headers


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run --model builtin/nothing", "There is no builtin/nothing"),
        ("run --model builtin/careful --limit 0", "at least 1"),
        ("run --model builtin/careful --concurrency 0", "concurrency"),
        ("run --model builtin/careful --max-cost nan", "cost cap"),
        ("run --model builtin/careful --case X", "no case 'X'"),
        ("run --model builtin/careful --dataset other", "No dataset is named 'other'"),
        ("run --model builtin/careful --output /no/such/file", "no folder"),
        ("run --model builtin/careful --price typo=1,2", "'typo'"),
        ("run --model m --base-url URL --api-key-env UNSET_KEY", "UNSET_KEY"),
        ("run --model m --base-url URL --max-cost 1", "needs a price for m"),
        ("run --model gpt-4.1 --model claude-x --api-key-env K --estimate", "only one"),
        ("runs export 99", "no run 99"),
        ("score missing.json", "Cannot read missing.json"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(command, fake_openai, line, cause):
    with pytest.raises(CommandError, match=cause):
        command(line.replace("URL", fake_openai.url))
    assert not Run.objects.exists()


def test_an_endpoint_is_added_by_its_providers_name_and_removed(command):
    assert "OPENAI_API_KEY" in command("endpoint add openai --concurrency 3")
    command("endpoint remove openai")
    assert list(Endpoint.objects.values_list("concurrency", "listed")) == [(3, False)]


def test_a_smaller_limit_says_that_the_run_holds_more(command):
    command("run --model builtin/careful --limit 2")
    assert "the run has 2 scored" in command("run --model builtin/careful --limit 1")
