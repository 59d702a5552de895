from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from ingest.models import SourceBuild
from ingest.sources import background
from tests.ingest.servers.stand_ins import Case
from tests.loopback import Reply
from triage.models import Run


@pytest.fixture
def messages(monkeypatch):
    sent = []
    monkeypatch.setattr(background, "wake", lambda task, row_id: sent.append((task, row_id)))
    return sent


@pytest.fixture
def polled(ci, add_source, ago, messages):
    for days in range(1, 21):
        ci.add_build(ago(days), [Case("TestA")])
    source = add_source(ci)
    background.poll_if_due(source.pk)
    ci.requests.clear()
    return source


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def test_a_backfill_queues_a_few_builds_at_a_time_latest_first(polled, messages):
    labels = [SourceBuild.objects.get(pk=pk).label for _, pk in messages]
    assert labels == [f"TPU #{401 + n}" for n in range(background.MESSAGES_A_SOURCE)]
    for task, pk in messages:  # each load adds to the list
        if task == "ingest.load_build":
            background.load_if_due(pk)
    assert (Run.objects.count(), messages[-1][0]) == (20, "triage.derive_project")


def test_a_lost_message_is_sent_again_and_a_doubled_one_does_nothing(ci, polled, messages):
    lost = list(messages)
    messages.clear()
    background.wake_due_work()
    assert messages == []
    with later(minutes=1):
        background.wake_due_work()
        assert messages == lost
        background.load_if_due(lost[0][1])
        background.load_if_due(lost[0][1])
    assert len(ci.requests) == 1


def test_a_dead_workers_build_is_taken_up_when_its_lease_ends(polled, messages, settings):
    SourceBuild.objects.update(leased_until=timezone.now() + settings.LEASE)
    background.load_if_due(messages[0][1])
    assert not Run.objects.exists()
    with later(minutes=1):
        background.load_if_due(messages[0][1])
    assert Run.objects.exists()


def test_temporary_errors_back_off(ci, polled, messages, waits):
    ci.fault = lambda _: Reply("", 500)
    row, gaps = SourceBuild.objects.get(pk=messages[0][1]), []
    for _ in range(3):
        with time_machine.travel(max(row.next_attempt_at, timezone.now()), tick=False):
            background.load_if_due(row.pk)
            row.refresh_from_db()
            gaps.append(round((row.next_attempt_at - timezone.now()).total_seconds()))
    assert gaps == [5, 10, 20]


@pytest.mark.parametrize("reply", [Reply("", 429, {"Retry-After": "600"}), Reply("", 401)])
def test_a_rate_limit_or_a_dead_token_holds_back_the_sources_other_builds(ci, polled, messages, reply):
    ci.fault = lambda _: reply
    background.load_if_due(messages[0][1])
    asked = len(ci.requests)
    with later(minutes=9):
        background.load_if_due(messages[1][1])
        background.poll_if_due(polled.pk)
    assert len(ci.requests) == asked


def test_a_routine_poll_looks_back_only_a_few_days(ci, polled, ago):
    with later(minutes=6):
        background.poll_if_due(polled.pk)
    assert f"date:{ago(4):%Y%m%d}T" in ci.requests[-1].query["locator"]


def test_a_running_build_that_is_deleted_is_forgotten(ci, polled, ago):
    doomed = ci.add_build(ago(2), running=True)
    counts = []
    for minutes in (6, 12):
        with later(minutes=minutes):
            background.poll_if_due(polled.pk)
        counts.append(polled.builds.filter(state="running").count())
        doomed.started = ago(999)
    assert counts == [1, 0]
