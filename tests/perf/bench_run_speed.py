"""How near a judged run comes to the time that its server allows.

`medley run` works all 130 cases of v1.0 with one judge, 520 calls, at concurrency 32, in a fresh
home on the default set-up (SQLite, no broker). The fake server takes 1 s a call, so no run can take
under 520 / 32 = 16.25 s. The time is the server's own, from its first request to its last reply.
The target is 1.25 times that floor.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.fake_openai import FakeOpenAI

CALLS, CONCURRENCY, LATENCY, TARGET = 520, 32, 1.0, 1.25
MANAGE = Path(__file__).resolve().parents[2] / "manage.py"


def main():
    with tempfile.TemporaryDirectory() as home, FakeOpenAI(latency=LATENCY) as server:
        env = {**os.environ, "MEDLEY_HOME": home, "DATABASE_URL": "", "CELERY_BROKER_URL": ""}
        command = [sys.executable, MANAGE, "run", "--model", "model", "--judge", "judge"]
        command += ["--base-url", server.url, "--concurrency", str(CONCURRENCY)]
        subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)
    seconds = max(r.answered for r in server.requests) - server.requests[0].received
    floor = CALLS * LATENCY / CONCURRENCY
    print(
        f"{len(server.requests)} calls, at most {server.peak} at once, in {seconds:.2f} s: "
        f"{seconds / floor:.2f} times the floor of {floor} s (target {TARGET})"
    )
    kept_limits = len(server.requests) == CALLS and server.peak <= CONCURRENCY
    return 0 if kept_limits and seconds <= TARGET * floor else 1


if __name__ == "__main__":
    sys.exit(main())
