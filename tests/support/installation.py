"""A real installation, driven from outside by its commands, for fault tests and benchmarks."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psycopg

from tests.support.servers import free_port, wait_until

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"


def clean_environment():
    """Without the installation, mail server or provider keys of whoever runs us."""
    ours = ("MEDLEY_", "CELERY_", "DJANGO_", "DATABASE_URL", "EMAIL_URL")
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(ours) and not name.endswith("_API_KEY")
    }


class Process(subprocess.Popen):
    """A command in a process group of its own. `output` is all that it has printed."""

    def __init__(self, arguments, env):
        super().__init__(
            [sys.executable, MANAGE, *map(str, arguments)],
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.output = ""
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        with self.stdout:
            for line in self.stdout:
                self.output += line

    def kill_9(self):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        self.wait()

    @contextmanager
    def disk_full(self):
        """The kernel refuses every write to a file. Unlike a small disk, this needs no root."""
        limits = resource.prlimit(self.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        yield
        resource.prlimit(self.pid, resource.RLIMIT_FSIZE, limits)

    def succeeds(self, seconds):
        with suppress(subprocess.TimeoutExpired):
            self.wait(seconds)
            self.reader.join()
        assert self.returncode == 0, f"exit status {self.returncode}:\n{self.output}"


class Installation:
    """On SQLite with no broker, unless it is given their addresses."""

    def __init__(self, home, *, database_url="", broker_url=""):
        self.home, self.port, self.processes = Path(home), free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = clean_environment() | {
            "MEDLEY_HOME": str(home),
            "MEDLEY_URL": self.url,
            "DATABASE_URL": database_url,
            "CELERY_BROKER_URL": broker_url,
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill_9()

    def run(self, *arguments):
        """Run a command to its end, and return its standard output."""
        command = [sys.executable, MANAGE, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def spawn(self, *arguments, env=None):
        self.processes.append(Process(arguments, self.env | (env or {})))
        return self.processes[-1]

    def start_site(self):
        command = "serve" if self.env["CELERY_BROKER_URL"] else "start"
        self.site = self.spawn(command, "--port", self.port)
        wait_until(self._site_answers, "the site", errors=OSError)
        return self.site

    def _site_answers(self):
        assert self.site.poll() is None, self.site.output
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
