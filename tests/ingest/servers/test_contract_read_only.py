"""What holds whatever builds a server has, so that a real one can be checked: see docs/connecting-ci.md."""

import json
import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest

from ingest.servers import SERVERS
from ingest.servers.contract import ResultsGone, StillRunning
from ingest.servers.rereading import whats_new
from tests.ingest.servers import named_server
from tests.ingest.servers.reading import add_recent_builds, connect
from tests.ingest.servers.stand_ins import STAND_INS
from triage.record import record
from triage.reported import Status

DAYS = 14
BUILDS_TO_READ = 3
SERVERS_OWN_MARKS = re.compile(
    r"\x1b\[|section_(?:start|end):\d|^(?:\S+Z )?\d\d[OE][ +]|^=== ARTIFACTS|------- Std(?:out|err): ",
    re.MULTILINE,
)


class Seen(NamedTuple):
    since: datetime
    builds: list
    later_half: list  # a second listing, from half-way
    readings: list  # of the newest builds that count: each build, its runs, and its runs when read again

    @property
    def runs(self):
        return [run for _, runs, _ in self.readings for run in runs]


def look_at(server):
    since = datetime.now(UTC) - timedelta(days=DAYS)
    builds, readings = server.list_builds(since), []
    for build in [build for build in builds if not (build.left_out or build.running)][:BUILDS_TO_READ]:
        try:
            readings.append((build, server.read(build), server.read(build)))
        except (ResultsGone, StillRunning):
            continue
    return Seen(since, builds, server.list_builds(since + timedelta(days=DAYS / 2)), readings)


@pytest.fixture(scope="module", params=[*SERVERS, *["named"] * named_server.is_named()])
def seen(request):
    """Every request is made here, so the way to a real server is closed again before any test runs."""
    if request.param == "named":
        with named_server.named_server() as server:
            return look_at(server)
    with STAND_INS[request.param](token="bot:s3cret") as ci:
        add_recent_builds(ci)
        return look_at(connect(ci))


def test_recent_scheduled_builds_have_results(seen):
    reasons = {build.left_out for build in seen.builds if build.left_out}
    assert seen.readings, f"No build of the last {DAYS} days could be read. Left out: {reasons or 'none'}"
    assert any(run.attempts for run in seen.runs)


def test_builds_have_links_and_times_and_can_be_kept_as_json(seen):
    for build in seen.builds:
        assert build.id and build.label and build.url.startswith(("http://", "https://"))
        assert build.queued_at <= build.started_at < datetime.now(UTC) + timedelta(hours=1)
        assert json.loads(json.dumps(build.details)) == build.details


def test_a_later_start_loses_no_build_after_it(seen):
    half_way = seen.since + timedelta(days=DAYS / 2)
    expected = {build.id for build in seen.builds if build.queued_at > half_way}
    assert expected <= {build.id for build in seen.later_half}


def test_results_have_names_durations_and_their_builds_date(seen):
    for build, runs, _ in seen.readings:
        for run in runs:
            assert (run.queued_at, run.commit) == (build.queued_at, build.commit)
            assert all(attempt.suite and attempt.test for attempt in run.attempts)
            assert all(0 <= (attempt.duration or 0) < 7 * 24 * 3600 for attempt in run.attempts)


def test_messages_are_free_of_the_servers_own_marks(seen):
    messages = [each.message for run in seen.runs for each in [*run.attempts, *run.failures]]
    marks = [found[0] for message in messages if (found := SERVERS_OWN_MARKS.search(message))]
    assert marks == []


def test_failures_come_with_their_text(seen):
    attempts = [attempt for run in seen.runs for attempt in run.attempts]
    has_text = [bool(attempt.message) for attempt in attempts if attempt.status is Status.FAILED]
    assert any(has_text) or not has_text


def test_reading_a_build_again_adds_nothing(seen):
    for _, first, second in seen.readings:
        _, already_read = whats_new(first, {})
        assert [run.id for run in whats_new(second, already_read)[0]] == []


def test_the_results_can_be_stored(seen, project):
    for _, runs, _ in seen.readings:
        if runs:
            assert record(project, runs, origin="checked").runs
