import random
from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.db.models import Q
from django.utils import timezone

from tests.histories import at, store_history
from tests.loopback import Reply
from tests.triage.tickets.arrangements import (
    BASIC,
    NODE,
    add_nights,
    connect,
    named,
    night,
    signature_of,
    sync,
)
from triage.decisions.teams.plans import TeamPlan, save_plans
from triage.tickets import rate_labels, transitions
from triage.tickets.drafts.compose import compose
from triage.tickets.drafts.template import TicketTemplate
from triage.tickets.evidence import gather, scope_of
from triage.tickets.filing import cancel, request_filing, send_again, send_filing
from triage.tickets.fixes import failed_fixes
from triage.tickets.linking import link_ticket
from triage.tickets.models import Filing, Tracker

BOTH = {"closes_passing": True, "reopens_failed": True}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    for module in (transitions, rate_labels):
        monkeypatch.setattr(module, "PAUSE_SECONDS", 0)
    with time_machine.travel(at(night(9), 12)) as traveller:
        yield traveller


@pytest.fixture
def go_on(project, clock):
    """After ten nights on which two tests failed, each in its own way."""
    store_history(project, {NODE: "C" * 10, BASIC: "D" * 10})

    def add(node, basic=None):
        clock.shift(timedelta(len(node)))
        add_nights(project, {NODE: node, BASIC: basic or "D" * len(node)})

    return add


def linked(project, server, **options):
    issue, tracker = server.add("It fails"), connect(project, server, **options)
    link_ticket(project, server.reference(issue), signature=signature_of(project, "C"))
    sync(tracker)
    return issue, tracker


def file(project, tracker, mark="C"):
    signature = signature_of(project, mark)
    draft = compose(
        gather(project, scope_of(project, signature, None)), TicketTemplate(), tracker.client_class.markup
    )
    return request_filing(tracker, draft, uuid4(), signature=signature)


def test_it_is_closed_by_the_odds_and_reopened_by_its_own_failure(project, server, go_on):
    issue, tracker = linked(project, server, **BOTH)
    for marks, moves in (("..", 0), (".", 1), ("E", 1), ("C", 2), ("C", 2)):
        go_on(marks)
        assert (sync(tracker), len(issue.moves)) == ("", moves)
        if marks == "C" and project.latest_night == night(14):
            assert failed_fixes(project, night(14), Q()) == [project.tickets.get()]
    closing, reopening = issue.comments.values()
    assert "passing again: 3 clean runs" in closing
    assert "100% (10 of 10)" in closing
    assert "came back in 1 of 2 runs" in reopening
    assert issue.reason in ("reopened", "Fixed")


def test_nothing_moves_unless_asked(project, server, go_on):
    _, tracker = linked(project, server)
    go_on(".....")
    assert (sync(tracker), server.writes) == ("", [])


@pytest.mark.parametrize("closed_by_us", [True, False])
def test_a_person_who_reopens_it_is_not_overruled(project, server, go_on, closed_by_us):
    issue, tracker = linked(project, server, **BOTH)
    if not closed_by_us:
        server.close(issue, timezone.now())
    go_on("...")
    sync(tracker)
    server.reopen(issue)
    for marks in ("..", "C", "......"):
        go_on(marks)
        sync(tracker)
    assert issue.moves == ["closed", "reopened"]


def test_a_person_who_closes_it_again_is_not_overruled(project, server, go_on):
    issue, tracker = linked(project, server, **BOTH)
    for _ in range(2):
        server.close(issue, timezone.now())
        go_on("CC")
        sync(tracker)
    assert issue.moves == ["closed", "reopened", "closed"]


def test_a_close_whose_answer_was_lost_and_that_a_person_undid_is_not_repeated(project, server, go_on):
    issue, tracker = linked(project, server, **BOTH)
    go_on("...")
    server.lose_next_answer("PATCH" if server.kind == "github" else "POST")
    assert sync(tracker)
    server.reopen(issue)
    go_on(".")
    sync(tracker), sync(tracker)
    assert (issue.moves, issue.comments) == (["closed", "reopened"], {})


def test_a_close_that_a_rate_limit_refused_is_tried_afresh(project, github, go_on, clock):
    issue, tracker = linked(project, github, **BOTH)
    go_on("...")
    github.fault = lambda request: Reply("", 429, {"Retry-After": "1"}) if request.method == "PATCH" else None
    assert sync(tracker)
    assert not project.tickets.get().transitions.exists()
    github.fault = lambda request: None
    clock.shift(timedelta(hours=1))
    sync(tracker)
    assert issue.moves == ["closed"]


def test_a_refused_reopening_is_no_news_on_later_nights(project, jira, go_on):
    _, tracker = linked(project, jira, **BOTH)
    go_on("...")
    sync(tracker)
    jira.locked, told = True, []
    for _ in range(2):
        go_on("C")
        sync(tracker)
        project.refresh_from_db()
        told.append(len(failed_fixes(project, project.latest_night, Q())))
    assert told == [1, 0]


def test_the_cap_holds_for_a_night(project, github, go_on):
    _, tracker = linked(project, github, nightly_cap=1, **BOTH)
    link_ticket(project, github.reference(github.add("Drift")), test=named(project, BASIC))
    for marks, closed in (("...", 1), (".", 2)):
        go_on(marks, marks)
        sync(tracker), sync(tracker)
        assert sum(bool(issue.closed_at) for issue in github.issues) == closed


def test_a_pull_request_is_never_closed(project, github, go_on):
    issue, tracker = linked(project, github, **BOTH)
    issue.pull_request = True
    go_on("...")
    assert (sync(tracker), github.writes) == ("", [])


def test_a_workflow_with_no_such_step_is_named_on_the_ticket(project, jira, go_on, admin_client):
    issue, tracker = linked(project, jira, **BOTH)
    jira.locked = True
    go_on("...")
    sync(tracker)
    assert "no step that closes it as done" in admin_client.get(project.tickets.get().get_absolute_url()).text
    assert issue.comments == {}


def test_a_filed_ticket_has_its_teams_label_and_a_current_rate(project, server, go_on):
    save_plans(project, [TeamPlan("ml", [("tpu", "")], label="service/tpu")])
    tracker = connect(project, server)
    send_filing(file(project, tracker).pk)
    (issue,) = server.issues
    assert issue.labels == ["test-failure", "test-failure-100", "service/tpu"]
    for marks, band in (("C", 100), (".C.", 50), ("." * 12, 10)):
        go_on(marks)
        sync(tracker)
        assert set(issue.labels) == {"test-failure", f"test-failure-{band}", "service/tpu"}
    issue.labels = ["test-failure"]
    go_on("CCCC")
    sync(tracker)
    assert issue.labels == ["test-failure"]


def test_under_faults_each_target_ends_with_one_ticket(project, server, go_on, clock):
    dice, tracker = random.Random(1), connect(project, server, **BOTH)

    def spoil(request):
        if request.method == "GET" or dice.random() < 0.4:
            return None
        if dice.random() < 0.5:
            return server.answer(request) and Reply(drop=True)
        return dice.choice([Reply("", 502), server.rate_limit_reply(60)])

    def work():
        clock.shift(timedelta(minutes=3))
        Tracker.objects.update(paused_until=timezone.now())
        for filing in Filing.objects.exclude(next_attempt_at=None):
            Filing.objects.filter(pk=filing.pk).update(next_attempt_at=timezone.now())
            send_filing(filing.pk)

    server.fault = spoil
    for _ in range(25):  # impatient people cancel, draft anew and try again
        for mark in "CD":
            filing = file(project, tracker, mark)
            if filing.stage == "unsure":
                send_again(filing)
            elif dice.random() < 0.3:
                cancel(filing)
        work()
    for marks in ("...", "."):
        go_on(*((marks, marks) if marks == "..." else ("C", "D")))
        for _ in range(25):
            sync(tracker)
    assert [(issue.moves, len(issue.comments)) for issue in server.issues] == [
        (["closed", "reopened"], 2)
    ] * 2
    assert project.tickets.linked().count() == 2
