"""A real installation, driven from outside by its commands, for fault tests and benchmarks."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psycopg

from tests.support import processes
from tests.support.servers import free_port, wait_until

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"


def clean_environment():
    """Without the installation, mail server or provider keys of whoever runs us."""
    ours = ("MEDLEY_", "CELERY_", "DJANGO_", "DATABASE_URL", "EMAIL_URL")
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(ours) and not name.endswith(("_API_KEY", "_API_TOKEN"))
    }


class Installation:
    """On SQLite with no broker, unless it is given their addresses."""

    def __init__(self, home, *, database_url="", broker_url="", lease_seconds=15, code=None):
        """`code` is a folder with another version of the product."""
        self.manage = code / "manage.py" if code else MANAGE
        self.home, self.port, self.processes = Path(home), free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = clean_environment() | {
            "MEDLEY_HOME": str(home),
            "MEDLEY_URL": self.url,
            "MEDLEY_LEASE_SECONDS": str(lease_seconds),
            "DATABASE_URL": database_url,
            "CELERY_BROKER_URL": broker_url,
            **({"PYTHONPATH": str(code)} if code else {}),
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill_9()

    def run(self, *arguments):
        """Run a command to its end, and return its standard output."""
        done = processes.run([self.manage, *arguments], self.env, seconds=900)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def spawn(self, *arguments, env=None):
        self.processes.append(processes.Process([self.manage, *arguments], self.env | (env or {})))
        return self.processes[-1]

    def spawn_afresh(self, *arguments, open_files):
        """In a new interpreter, which has loaded no library, and may open so many files."""
        script = self.home / "afresh.py"
        command = [sys.executable, *map(str, (self.manage, *arguments))]
        script.write_text(
            "import os, resource\n"
            f"resource.setrlimit(resource.RLIMIT_NOFILE, ({open_files}, {open_files}))\n"
            f"os.execv({sys.executable!r}, {command!r})\n"
        )
        self.processes.append(processes.Process([script], self.env))
        return self.processes[-1]

    def start_site(self):
        command = "serve" if self.env["CELERY_BROKER_URL"] else "start"
        self.site = self.spawn(command, "--port", self.port)
        wait_until(self._site_answers, "the site", errors=OSError)
        return self.site

    def _site_answers(self):
        assert self.site.returncode is None, self.site.output
        with build_opener(ProxyHandler({})).open(f"{self.url}/healthz", timeout=5):
            return True

    def start_worker(self, *options, env=None):
        worker = self.spawn("worker", *options, env=env)
        query = f"SELECT 1 FROM benchmark_worker WHERE name LIKE '%:{worker.pid}:%'"
        wait_until(lambda: self.sql(query), "a worker")
        return worker

    def sql(self, query):
        url = self.env["DATABASE_URL"]
        database = psycopg.connect(url) if url else sqlite3.connect(self.home / "medley.sqlite3")
        with closing(database):
            return database.execute(query).fetchall()
