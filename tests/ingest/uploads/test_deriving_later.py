"""An API upload only stores. Whoever reads next finds the same as if it had been derived at once."""

import json
from datetime import timedelta
from io import StringIO
from random import Random

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from tests.histories import FIRST_NIGHT, at, attempts, store, store_history
from tests.triage.record.snapshots import everything
from triage.data.rebuild import rebuild
from triage.lib.heartbeats import leave_heartbeat
from triage.models import Token
from triage.record import record
from triage.reported import ReportedRun, ReportedRunFailure
from triage.site import tasks
from triage.tickets import fixes
from triage.tickets.linking import link_ticket
from triage.tickets.models import Verification

API = "/api/v1/projects/provider"
REPORT = b'<testsuite><testcase classname="tpu" name="TestA"><failure message="boom"/></testcase></testsuite>'
TONIGHT = FIRST_NIGHT + timedelta(12)


@pytest.fixture
def script(project, settings, tmp_path):
    settings.TRIAGE_HOME = tmp_path
    return Client(headers={"Authorization": f"Bearer {Token.objects.issue(project=project, name='ci')}"})


def upload(script, run):
    return script.post(f"{API}/runs?run={run}", {"file": SimpleUploadedFile("a.xml", REPORT)}).json()


def test_a_script_that_reads_finds_its_uploads_counted(project, script):
    assert [upload(script, run)["failed"] for run in "abc"] == [1, 1, 1]
    assert not project.failures.exists()
    assert script.get(f"{API}/failures").json()["count"] == 3


@pytest.mark.parametrize("has_worker", [True, False])
def test_a_page_derives_them_only_if_no_worker_will(project, script, admin_client, has_worker):
    if has_worker:
        leave_heartbeat("worker")
    assert admin_client.get(upload(script, "a")["url"]).status_code == 200
    assert project.failures.exists() != has_worker


def test_a_worker_waits_for_a_pause_but_not_for_ever(project, script, monkeypatch):
    monkeypatch.setattr(tasks, "wake", lambda name, pk: tasks.derive_project(pk))
    counted = []
    with time_machine.travel(timezone.now(), tick=False) as clock:
        for second in range(35):
            upload(script, second)
            clock.shift(1)
            tasks.derive_stale_projects()
            counted.append(project.failures.count())
        clock.shift(2)
        tasks.derive_stale_projects()
    assert (sorted(set(counted)), project.failures.count()) == ([1, 31], 35)


def test_a_listing_finishes_what_a_killed_import_left(project):
    record(project, [ReportedRun(attempts("TestA", "C"), id="1", started_at=at(FIRST_NIGHT))])
    call_command("verdicts", project="provider", format="json", stdout=(out := StringIO()))
    assert [row["verdict"] for row in json.loads(out.getvalue())] == ["new"]


def with_tickets(project):
    for suite, marks in (("tpu", "C"), ("emr", "T"), ("ecs", "D")):
        store_history(
            project, {"TestA": f"...{marks * 6}...", "TestB": f"..{marks}.{marks}......."}, suite=suite
        )
    store(
        project,
        ReportedRun(
            failures=[ReportedRunFailure("tpu", "undefined: x")], id="red", started_at=at(FIRST_NIGHT)
        ),
    )
    targets = [
        *({"test": each} for each in project.tests.all()),
        *({"signature": each} for each in project.signatures.all()),
    ]
    for number, target in enumerate(targets):
        link_ticket(project, f"b/{number}", **target)


def build(project, suite, marks, run):
    reported = [
        each
        for test, mark in zip(("TestA", "TestB"), marks, strict=True)
        for each in attempts(test, mark, suite)
    ]
    store(project, ReportedRun(reported, id=run, started_at=at(TONIGHT)))


def test_a_build_verifies_only_the_tickets_that_it_bears_on(project, monkeypatch):
    with_tickets(project)
    build(project, "tpu", "..", "first")
    verified = []
    monkeypatch.setattr(fixes, "_refresh", lambda ticket, *_: verified.append(ticket.links.get()))
    build(project, "emr", "..", "second")
    assert sorted(link.test.suite if link.test else link.signature.category for link in verified) == [
        *("emr", "emr", "timeout", "unknown")
    ]


@pytest.mark.parametrize("seed", range(3))
def test_builds_one_by_one_give_what_a_rebuild_gives(project, seed):
    def state():
        return everything(project), sorted(Verification.objects.values_list("ticket", "sentence", "reason"))

    dice = Random(seed)
    with_tickets(project)
    for _ in range(8):
        suite = dice.choice(["tpu", "emr", "ecs"])
        build(project, suite, dice.choices("..CTDs", k=2), f"{suite}{dice.randrange(2)}")
    before = state()
    rebuild(project)
    assert state() == before
