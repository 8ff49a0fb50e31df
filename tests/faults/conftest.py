import pytest

from tests.faults.held_run import CASES
from tests.support import servers
from tests.support.cases import write_dataset
from tests.support.installation import Installation


@pytest.fixture
def embedded(tmp_path):
    """SQLite, and no broker. Nothing is running yet."""
    with Installation(tmp_path / "home") as installation:
        installation.run("dataset", "fetch", "--from", write_dataset(tmp_path / "cases", CASES))
        yield installation


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    """PostgreSQL, Redis, gunicorn and two workers, each of which has a provider key of its own.

    A test that breaks one of them starts it again.
    """
    if not servers.installed():
        pytest.skip("PostgreSQL and Redis are not installed")
    folder = tmp_path_factory.mktemp("hosted")
    with servers.Postgres() as postgres, servers.Redis() as redis:
        urls = {"database_url": postgres.new_database(), "broker_url": redis.url}
        with Installation(folder / "home", **urls) as installation:
            installation.postgres, installation.redis = postgres, redis
            installation.run("dataset", "fetch", "--from", write_dataset(folder / "cases", CASES))
            installation.start_site()
            installation.workers = {
                key: installation.start_worker("--concurrency", 2, env={"LAB_KEY": key})
                for key in ("first-worker", "second-worker")
            }
            yield installation
