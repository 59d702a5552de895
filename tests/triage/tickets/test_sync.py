from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from tests.histories import store_history
from tests.loopback import Reply
from tests.triage.tickets.arrangements import (
    BASIC,
    MARCH,
    NODE,
    TOKEN_VARIABLE,
    before_night,
    connect,
    named,
    sentences,
    sync,
)
from tests.triage.tickets.stand_ins import GitHubStandIn
from triage.tickets.catalogue import save_tracker
from triage.tickets.linking import link_ticket
from triage.tickets.models import Tracker
from triage.tickets.sync import sync_tracker


@pytest.fixture(autouse=True)
def history(project):
    store_history(project, {NODE: MARCH, BASIC: "D"})


def linked(project, server, issue, test=NODE):
    return link_ticket(project, server.reference(issue), test=named(project, test)).ticket


def test_title_assignee_state_and_closing_time_follow_the_tracker(project, server):
    tracker, issue = connect(project, server), server.add("No TPUs", labels=[], assignee="maintainer")
    ticket = linked(project, server, issue)
    server.close(issue, before_night(31))
    assert sync(tracker) == ""
    ticket.refresh_from_db()
    assert (ticket.title, ticket.assignee, ticket.closed_at) == ("No TPUs", "maintainer", before_night(31))
    assert sentences(ticket) == {"default": "verifying: 0 of 8 clean runs"}
    server.reopen(issue)
    sync(tracker)
    ticket.refresh_from_db()
    assert (ticket.status, ticket.closed_at) == ("open", None)


def test_a_moved_ticket_keeps_its_links_its_old_name_and_its_sync(project, server):
    tracker, issue = connect(project, server), server.add("No TPUs")
    ticket, old_name = linked(project, server, issue), server.reference(issue)
    server.move(issue, "acme/modules" if server.kind == "github" else "CLOUD")
    linked(project, server, issue, BASIC)
    sync(tracker)
    server.close(issue, before_night(31))
    sync(tracker)
    assert list(project.tickets.values_list("reference", "state")) == [(server.reference(issue), "done")]
    assert link_ticket(project, old_name, test=named(project)).ticket == ticket
    assert ticket.links.count() == 2


def test_a_rate_limit_keeps_what_was_read_and_every_worker_away_until_it_ends(project, github):
    tracker = connect(project, github)
    for number in range(3):
        linked(project, github, github.add(f"Ticket {number}", labels=[]))
    github.limit_rate(seconds=3600, after=2)
    assert "rate limit" in sync(tracker)
    assert project.tickets.exclude(title="").count() == 1
    assert tracker.next_sync_at > timezone.now() + timedelta(minutes=55)
    assert not sync_tracker(tracker)
    assert sync(tracker) == ""
    assert project.tickets.exclude(title="").count() == 3


def test_a_listing_that_breaks_off_loses_no_suggestion(project, server):
    tracker = connect(project, server)
    for _ in range(5):
        server.add(NODE)
    sync(tracker)
    server.limit_rate(after=2)
    assert "rate limit" in sync(tracker)
    assert project.tickets.filter(suggestions__isnull=False).count() == 5


def test_a_deleted_ticket_is_marked_and_holds_up_no_other(project, server):
    tracker, gone, kept = connect(project, server), server.add("Gone"), server.add("Kept", labels=[])
    linked(project, server, gone), linked(project, server, kept)
    server.issues.remove(gone)
    assert sync(tracker) == ""
    first, second = project.tickets.order_by("pk")
    assert ("deleted" in first.error, first.links.count(), second.title) == (True, 1, "Kept")


def test_a_bad_query_is_reported_and_linked_tickets_are_still_read(project, jira):
    tracker = connect(project, jira)
    linked(project, jira, jira.add("No TPUs"))
    jira.fault = lambda request: "search" in request.path and Reply({"errorMessages": ["Bad JQL"]}, 400)
    assert "Bad JQL" in sync(tracker)
    assert project.tickets.get().title == "No TPUs"


def test_only_what_an_admin_set_up_is_contacted_and_nothing_is_posted(project, github):
    tracker = connect(project, github)
    with GitHubStandIn() as other:
        link_ticket(project, f"{other.page}/issues/1", test=named(project))
        link_ticket(project, f"{github.url}/acme/private/issues/1", test=named(project))
        sync(tracker)
        assert other.requests == []
    assert {(request.method, request.path) for request in github.requests} == {
        ("GET", "/api/v3/repos/acme/provider/issues")
    }


def test_a_tracker_that_is_pointed_elsewhere_lets_go_of_its_tickets(project, github):
    tracker = connect(project, github)
    linked(project, github, github.add("No TPUs"))
    tracker.url = f"{github.url}/acme/modules"
    save_tracker(tracker)
    assert project.tickets.get().tracker is None


def test_a_sync_that_is_under_way_is_not_started_again(project, github):
    tracker = connect(project, github)
    Tracker.objects.update(leased_until=timezone.now() + timedelta(minutes=1))
    assert not sync_tracker(tracker)
    assert github.requests == []


def test_the_command_fails_and_names_a_missing_token(project, github, monkeypatch):
    connect(project, github)
    monkeypatch.delenv(TOKEN_VARIABLE)
    with pytest.raises(CommandError, match=f"acme/provider: .* {TOKEN_VARIABLE} is not set"):
        call_command("sync_tickets")


def test_the_sites_own_secret_is_never_sent_as_a_token(project, github, monkeypatch):
    monkeypatch.setenv("SECRET_KEY", "made-up")
    connect(project, github)
    project.trackers.update(token_env="SECRET_KEY")
    with pytest.raises(CommandError, match="own secrets"):
        call_command("sync_tickets")
    assert github.requests == []
