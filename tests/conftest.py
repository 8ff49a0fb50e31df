"""Fixtures that every package's tests share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.db import connections
from django.test import Client
from hypothesis import settings as hypothesis_settings

pytest_plugins = [
    # One module of fixtures a line.
    "tests.support.study_fixtures",
    "tests.support.smtp",
    "tests.support.benchmark_fixtures",
]

ROOT = Path(__file__).resolve().parent.parent

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


def _fail_a_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


def pytest_itemcollected(item):
    fixtures = {"db", "transactional_db", "live_server"}
    if item.get_closest_marker("django_db") or fixtures & set(item.fixturenames):
        item.add_marker("database")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference files: MEDLEY_TEST_SHARED, or `../shared`."""
    folder = Path(os.environ.get("MEDLEY_TEST_SHARED", ROOT.parent / "shared"))
    if not folder.is_dir():
        pytest.skip(f"no reference files at {folder}")
    return folder


@pytest.fixture
def researcher(django_user_model):
    return django_user_model.objects.create_user("researcher", "researcher@example.org")


@pytest.fixture
def researcher_client(researcher):
    client = Client()
    client.force_login(researcher)
    return client


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium. For one module only, since Playwright leaves an event loop running."""
    from playwright.sync_api import sync_playwright

    names = [
        os.environ.get("MEDLEY_TEST_CHROMIUM"),
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]
    path = next(filter(None, (shutil.which(name) for name in names if name)), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield chromium
        chromium.close()
        connections.close_all()


@pytest.fixture
def page(browser, live_server):
    """A desktop-sized page whose relative addresses lead to the live server."""
    context = browser.new_context(base_url=live_server.url, viewport={"width": 1440, "height": 900})
    context.set_default_timeout(15_000)
    yield context.new_page()
    context.close()


@pytest.fixture
def researcher_page(page, researcher_client, live_server):
    cookies = researcher_client.cookies.values()
    page.context.add_cookies(
        [{"name": each.key, "value": each.value, "url": live_server.url} for each in cookies]
    )
    return page


@pytest.fixture
def medley(tmp_path):
    """Run the real command in a home of its own, on SQLite: `medley("leaderboard", "--json")`.

    Returns the finished process, and fails on a non-zero exit unless `check=False`.
    `medley.argv` and `medley.env` serve a test that starts the process itself.
    """

    def run(*args, check=True, env=None, timeout=120):
        done = subprocess.run(
            [*run.argv, *map(str, args)],
            env=run.env | (env or {}),
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=timeout,
            check=False,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    run.home = tmp_path / "home"
    run.argv = [sys.executable, str(ROOT / "manage.py")]
    run.env = {**os.environ, "MEDLEY_HOME": str(run.home), "DATABASE_URL": ""}
    return run
