"""Short ways for these tests to scrape a stand-in."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

from ingest.servers import SERVERS, Selection
from tests.ingest.servers.stand_ins import Case

SINCE = datetime(2026, 3, 1, tzinfo=UTC)


def night(number):
    return SINCE + timedelta(days=number, hours=4)


def add_recent_builds(stand_in):
    cases = [Case("TestA"), Case("TestB", "failed", "boom"), Case("TestC", "skipped", "needs a GPU")]
    now = datetime.now(UTC).replace(microsecond=0)
    for days, traits in [
        (10, {"cases": cases}),
        (3, {"broken": True}),
        (2, {"manual": True}),
        (1, {"cases": cases}),
    ]:
        stand_in.add_build(now - timedelta(days=days), **traits)


def connect(stand_in, url=None, **selection):
    return SERVERS[stand_in.kind](url or stand_in.page_url, stand_in.token, Selection(**selection))


def selected(server):
    return [build for build in server.list_builds(SINCE) if not build.left_out and not build.running]


def nights_of(builds):
    return sorted((build.started_at - SINCE).days for build in builds)


def scrape(server):
    return [run for build in selected(server) for run in server.read(build)]


def results_of(runs):
    """Each result's statuses, by variant, run and test."""
    results = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.ci_attempt):
        for attempt in run.attempts:
            results[run.variant, run.id, attempt.test].append(attempt.status.value)
    return dict(results)


def failures_of(runs):
    return [failure for run in runs for failure in run.failures]
