"""Years of loaded builds do not slow down what every inbox and every poll asks of a source."""

from datetime import timedelta

import pytest
from django.db import connection

from ingest.models import SourceBuild
from ingest.sources.health import Health, inbox_warnings
from ingest.sources.polling import poll
from tests.ingest.servers.stand_ins import Case

# Where nearly all builds are like this, PostgreSQL chooses to scan for the rest.
UNCOUNTED = [{"left_out": "before the first day to load"}, {"run_pks": []}]
ROWS_READ = (
    "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'ingest_sourcebuild'"
)


@pytest.fixture
def source(ci, add_source, command, ago):
    ci.add_build(ago(1), [Case("TestA")])
    added = add_source(ci)
    command("scrape")
    added.refresh_from_db()
    return added


def add_old_builds(source, count, **fields):
    first, long_ago = source.builds.count(), source.start - timedelta(days=400)
    fields = {"state": "loaded", "queued_at": long_ago} | fields
    SourceBuild.objects.bulk_create(
        SourceBuild(source=source, ci_id=f"old{number}", **{"run_pks": [-number]} | fields)
        for number in range(first, first + count)
    )


def work_for(ask):
    """SQLite's steps, or the builds that PostgreSQL read."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE ingest_sourcebuild")
            before = cursor.execute(ROWS_READ).fetchone()[0]
            ask()
            return cursor.execute(ROWS_READ).fetchone()[0] - before
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        ask()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return len(steps)


def warnings_of(source):
    return inbox_warnings(source.project)


@pytest.mark.parametrize(
    ("ask", "old"),
    [
        (warnings_of, {}),
        *((warnings_of, old) for old in UNCOUNTED if connection.vendor == "sqlite"),
        (lambda source: Health(source).left_out, {}),
        (poll, {}),
    ],
)
def test_old_builds_are_not_read(source, ask, old):
    ask(source)
    before = work_for(lambda: ask(source))
    add_old_builds(source, 2000, **old)
    assert work_for(lambda: ask(source)) < before + 1000


def test_builds_that_are_left_out_or_running_are_not_counted_as_finished(source):
    add_old_builds(source, 5)
    add_old_builds(source, 3, left_out="on another branch")
    add_old_builds(source, 2, state="failed", error="Unreadable.")
    add_old_builds(source, 1, state="running")
    health = Health(source)
    assert (health.loaded, health.finished, len(health.failed.builds), health.running.total) == (6, 8, 2, 1)
