"""Separate processes store and derive one project's runs at the same time."""

import sqlite3
from collections import Counter
from contextlib import closing

import pytest
import requests

from tests.histories import MESSAGES

WRITERS, NIGHTS, TESTS = 4, 6, 30
# Each stores a shard of every shared run, a run of its own, and a delivery that all the others store too.
WRITER = """
import pathlib, time
from datetime import date
from tests.histories import at, attempts, store
from triage.models import Project
from triage.reported import ReportedRun

pathlib.Path("ready-{writer}").touch()
while len(list(pathlib.Path().glob("ready-*"))) < {writers}:
    time.sleep(0.01)
project = Project.objects.named_or_new("provider")
for run, night, marks in {deliveries}:
    results = [attempt for test, mark in marks.items() for attempt in attempts(test, mark)]
    store(project, ReportedRun(results, id=run, started_at=at(date(2023, 3, night))))
"""


def deliveries_of(writer):
    for night in range(1, NIGHTS + 1):
        marks = {f"TestAcc{test}": "C..D.s."[(test + night) % 7] for test in range(TESTS)}
        yield f"sharded-{night}", night, dict(list(marks.items())[writer::WRITERS])
        yield f"own-{writer}-{night}", night, marks
        yield f"repeated-{night}", night, marks


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_the_figures_are_exact(site, request, database):
    site.env["DATABASE_URL"] = request.getfixturevalue("postgres_url") if database == "PostgreSQL" else ""
    site.run("migrate")
    plans = [list(deliveries_of(writer)) for writer in range(WRITERS)]
    writers = [
        site.start("shell", "-c", WRITER.format(writer=writer, writers=WRITERS, deliveries=plan))
        for writer, plan in enumerate(plans)
    ]
    assert [writer.wait(300) for writer in writers] == [0] * WRITERS

    results = {(run, test): mark for plan in plans for run, _, marks in plan for test, mark in marks.items()}
    counts = Counter((test, mark) for (_, test), mark in results.items())
    expected = {
        test: (sum(counts[test, mark] for mark in "CD."), counts[test, "C"], counts[test, "s"])
        for test, _ in counts
    }
    rates = site.rows("rates", "provider")
    assert {row["test"]: (row["runs"], row["capacity"], row["skips"]) for row in rates} == expected
    failed = sum(mark in MESSAGES for mark in results.values())
    assert sum(row["failures"] for row in rates) == len(site.rows("failures", "provider")) == failed


def test_a_token_reads_while_sqlite_has_a_writer(site):
    site.env["DATABASE_URL"] = ""
    site.run("migrate")
    issue = "print(Token.objects.issue(project=Project.objects.create(name='p'), name='ci'))"
    token = site.run("shell", "-v0", "-c", issue).stdout.strip()
    site.serve()
    with closing(sqlite3.connect(site.home / "triage.sqlite3", timeout=60)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        headers = {"Authorization": f"Bearer {token}"}
        assert requests.get(f"{site.url}/api/v1/projects/p/failures", headers=headers, timeout=60).ok
