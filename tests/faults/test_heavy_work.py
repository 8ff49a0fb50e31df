"""Long analyses, each in a real process of its own."""

import os
import signal
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

from tests.support.servers import wait_until

TABLE = zlib.compress(b"item,a,b\n1,1,2\n2,2,2\n3,3,3\n")


def change(site, statement, *values):
    with closing(sqlite3.connect(site.home / "medley.sqlite3", timeout=30)) as database, database:
        database.execute(statement, values)


def queue_upload(site, code, table=TABLE):
    change(
        site,
        "INSERT INTO ratings_storedreport (code, version, name, options, upload, bundle, error, "
        "step, "
        "created_at, due_at, token, attempts) VALUES (?, '', 'r.csv', ?, ?, x'', '', 0, "
        "datetime('now'), datetime('now'), '', 0)",
        code,
        '{"scale": "1-5"}',
        table,
    )


def child_of(site, *arguments):
    """The id of the site's own child that has these arguments."""
    for task in Path(f"/proc/{site.site.pid}/task").iterdir():
        for child in (task / "children").read_text().split():
            if "\0".join([*arguments, ""]) in Path(f"/proc/{child}/cmdline").read_text():
                return int(child)
    return None


def analysing(site, number):
    return child_of(site, "analyse_stored", str(number))


def test_a_stuck_analysis_holds_up_no_other_and_ends_with_its_upload(embedded):
    queue_upload(embedded, "stuck")
    embedded.start_site()
    wait_until(lambda: analysing(embedded, 1), "the first analysis", errors=OSError)
    os.kill(stuck := analysing(embedded, 1), signal.SIGSTOP)
    queue_upload(embedded, "quick")
    done = "SELECT code FROM ratings_storedreport WHERE analysed_at IS NOT NULL"
    wait_until(lambda: embedded.sql(done) == [("quick",)], "the second analysis")
    change(embedded, "DELETE FROM ratings_storedreport WHERE code = 'stuck'")
    wait_until(lambda: not Path(f"/proc/{stuck}").exists(), "the first to be ended")


def test_an_analysis_past_the_cap_on_memory_says_so(embedded):
    embedded.env["MEDLEY_ANALYSIS_GIGABYTES"] = "0.3"
    queue_upload(embedded, "large", zlib.compress(b"item,a,b\n" + b"1,1,2\n" * 30_000_000, 1))
    embedded.start_site()
    errors = "SELECT error FROM ratings_storedreport WHERE due_at IS NULL"
    wait_until(lambda: embedded.sql(errors), "the analysis to end")
    assert "needs more memory" in embedded.sql(errors)[0][0]
