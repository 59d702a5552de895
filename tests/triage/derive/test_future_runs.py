"""A run that is dated in the future is kept, but tells nothing until its night begins."""

import json
import re
from datetime import date, timedelta
from io import StringIO

import pytest
import time_machine
from django.core.management import call_command

from tests.histories import FIRST_NIGHT, at, attempts, store, store_history
from tests.triage.record.snapshots import everything
from triage.models import Project
from triage.reported import ReportedRun
from triage.site import tasks
from triage.tickets.linking import link_ticket

HISTORY = {"TestA": "." * 20 + "C" * 11, "TestB": "..D.D..D..D.D.DD" + "." * 15, "TestC": "." * 29 + "FF"}
LAST_NIGHT = FIRST_NIGHT + timedelta(days=30)
NEXT_WEEK = LAST_NIGHT + timedelta(days=7)


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(at(LAST_NIGHT, 12), tick=False) as traveller:
        yield traveller


def stray(night, variant=""):
    marks = {"TestA": ".", "TestB": "D", "TestC": "F", "TestElsewhere": "T"}
    reported = [each for test, mark in marks.items() for each in attempts(test, mark)]
    return ReportedRun(reported, id=f"stray {night}", variant=variant, started_at=at(night))


def listing(command):
    call_command(command, project="provider", format="json", stdout=(out := StringIO()))
    return json.loads(out.getvalue())


def test_no_page_mail_or_verdict_changes(admin_client, project):
    store_history(project, HISTORY)
    signatures = list(project.signatures.all())
    tickets = [link_ticket(project, f"b/10{each.pk}", signature=each).ticket for each in signatures[:2]]
    routes = "inbox tests trends grid compare outages capacity drift timeouts unknown skip_list tickets:list"
    addresses = [project.url(route) for route in [*routes.split(), "reports:preview"]]
    addresses += [project.url("test", test.pk) for test in project.tests.all()]
    addresses += [project.url("tickets:draft", signature=each.pk) for each in signatures]
    addresses += [each.get_absolute_url() for each in (*signatures, *tickets)]

    def shown():
        pages = {address: admin_client.get(address, follow=True) for address in addresses}
        assert [address for address, page in pages.items() if page.status_code != 200] == []
        noise = r'(?s)<p class="notice[^"]*" id="future">.*?</p>|(value|data-token)="[\w-]{32,}"'
        texts = {address: re.sub(noise, "", page.text).split() for address, page in pages.items()}
        return texts | {command: listing(command) for command in ("verdicts", "inbox")}

    before = shown()
    store(project, stray(date(2062, 3, 1)), stray(NEXT_WEEK))
    assert project.latest_night == LAST_NIGHT
    after = shown()
    for address in before:
        assert after[address] == before[address], address


def test_its_results_are_kept(admin_client, project):
    run = store(project, stray(date(2062, 3, 1))).runs[0]
    assert project.latest_night is None
    assert {row["month"] for row in listing("rates")} == {"2062-03"}
    assert len(listing("failures")) == 3
    assert listing("verdicts") == listing("inbox") == []
    assert "is dated in the future (1 Mar 2062)" in admin_client.get(project.get_absolute_url()).text
    failure = run.failures.first()
    for address in (
        *(project.url(route) for route in ("inbox", "tests", "trends", "grid", "reports:preview")),
        project.url("run", run.pk),
        project.url("night", "2062-03-01"),
        project.url("test", failure.test_id),
        project.url("failure", failure.pk),
        failure.signature.get_absolute_url(),
    ):
        assert admin_client.get(address).status_code == 200


@pytest.mark.parametrize("by", ["worker", "command"])
def test_it_counts_once_its_night_begins(project, clock, monkeypatch, by):
    store_history(project, HISTORY)
    store(project, stray(NEXT_WEEK, "Beta"), stray(date(2062, 3, 1)))
    clock.move_to(at(NEXT_WEEK, 0))
    if by == "worker":
        monkeypatch.setattr(tasks, "wake", lambda name, pk: tasks.derive_project(pk))
        tasks.derive_stale_projects()
    else:
        listing("verdicts")

    on_time = Project.objects.create(name="on time")
    store_history(on_time, HISTORY)
    store(on_time, stray(NEXT_WEEK, "Beta"), stray(date(2062, 3, 1)))
    assert everything(project) == everything(on_time)
    assert project.latest_night == NEXT_WEEK


def test_a_project_that_a_future_run_had_taken_over_comes_right(project, clock):
    clock.move_to(at(date(2063, 1, 1)))
    store_history(project, HISTORY)
    before = listing("verdicts")
    store(project, stray(date(2062, 3, 1)))
    clock.move_to(at(LAST_NIGHT, 12))
    assert listing("verdicts") == before
