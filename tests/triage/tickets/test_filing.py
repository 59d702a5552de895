from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone

from tests.histories import store_history
from tests.loopback import Reply
from tests.triage.tickets.arrangements import (
    BASIC,
    MARCH,
    NODE,
    add_nights,
    connect,
    named,
    references,
    signature_of,
    sync,
)
from triage.decisions.renames import merge_tests
from triage.models.jobs import claim
from triage.tickets.drafts.compose import Draft, compose
from triage.tickets.drafts.markup import MARKDOWN
from triage.tickets.drafts.template import TicketTemplate
from triage.tickets.evidence import gather, likely_duplicates, scope_of
from triage.tickets.filing import _send, cancel, request_filing, send_again, send_filing
from triage.tickets.linking import link_ticket
from triage.tickets.models import Filing, Tracker

DRAFT = Draft("Failing test(s): TPU", "It fails.", ("test-failure",))


@pytest.fixture
def ask(project):
    store_history(project, {NODE: "C"})
    return lambda tracker, marker=None: request_filing(tracker, DRAFT, marker or uuid4(), test=named(project))


def send_when_due(filing):
    Filing.objects.update(next_attempt_at=timezone.now())
    Tracker.objects.update(paused_until=timezone.now())
    send_filing(filing.pk)
    filing.refresh_from_db()
    return filing.stage


def test_a_draft_has_the_rates_of_its_own_failures_in_each_variant(project):
    store_history(project, {NODE: MARCH.replace("..C", ".EC", 3), BASIC: "D"}, variant="GA")
    store_history(project, {NODE: "..CCCCC"}, variant="Beta")
    evidence = gather(project, scope_of(project, signature_of(project, "C"), None))
    draft = compose(evidence, TicketTemplate(), MARKDOWN)
    assert draft.title == f"Failing test(s): {NODE}"
    assert "- Beta: 100% since 2023-03-03, 5 of 5\n- GA: 32% in Mar 2023, 10 of 31\n" in draft.body
    assert "no more capacity" in draft.body
    assert "Error code 3" not in draft.body


def test_a_draft_names_every_impacted_test_and_the_resource(project):
    store_history(project, {NODE: "DD", BASIC: ".D"})
    evidence = gather(project, scope_of(project, signature_of(project, "D"), None))
    assert (evidence.tests, evidence.resources) == ([NODE, BASIC], ["google_tpu_node"])


def test_likely_duplicates_are_linked_or_merely_read(project, github):
    store_history(project, {NODE: "D", BASIC: "DC"})
    github.add(NODE)
    sync(connect(project, github))
    link_ticket(project, "b/1", signature=signature_of(project, "D"), test=named(project, BASIC))
    link_ticket(project, "b/2", signature=signature_of(project, "C"))
    duplicates = likely_duplicates(project, scope_of(project, None, named(project)))
    assert [ticket.reference for ticket, _ in duplicates] == ["acme/provider#1", "b/1"]


def test_a_filed_ticket_has_its_labels_and_is_linked(project, server, ask):
    assert send_when_due(ask(connect(project, server))) == "filed"
    (issue,) = server.issues
    assert (issue.title, issue.labels) == (DRAFT.title, ["test-failure"])
    assert references(project) == [[server.reference(issue)]]


def test_a_ticket_for_tests_that_broke_together_is_linked_to_each(project, github):
    store_history(project, {"TestA": "C", "TestB": "D"})
    first, other = project.tests.order_by("name")
    filing = request_filing(connect(project, github), DRAFT, uuid4(), test=first, other_tests=[other.pk])
    assert send_when_due(filing) == "filed"
    assert {link.test for link in filing.ticket.links.all()} == {first, other}


def test_a_double_click_and_a_second_tab_file_nothing_more(project, github, ask):
    tracker, marker = connect(project, github), uuid4()
    filing = ask(tracker, marker)
    assert ask(tracker, marker) == ask(tracker) == filing
    send_when_due(filing), send_when_due(filing)
    assert ask(tracker, marker) == ask(tracker) == filing
    assert len(github.issues) == 1


@pytest.mark.django_db(transaction=True)
def test_racing_requests_and_workers_file_once(project, github, ask):
    tracker = connect(project, github)

    def click_and_send(_):
        send_filing(ask(tracker).pk)
        connection.close()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(click_and_send, range(4)))
    assert len(github.issues) == 1


def test_a_ticket_whose_answer_was_lost_is_found_and_not_sent_again(project, server, ask):
    filing = ask(connect(project, server))
    server.lose_next_answer("POST")
    assert send_when_due(filing) == "filed"
    assert len(server.issues) == len(server.writes) == 1


def test_it_is_found_later_if_the_tracker_cannot_be_asked_at_once(project, server, ask):
    filing = ask(connect(project, server))
    server.lose_next_answer("POST")
    server.limit_rate("GET")
    assert [send_when_due(filing), send_when_due(filing)] == ["waiting", "filed"]
    assert len(server.issues) == len(server.writes) == 1


def test_a_lagging_search_never_leads_to_a_second_ticket(project, jira, ask):
    filing, jira.lagging = ask(connect(project, jira)), True
    jira.lose_next_answer("POST")
    assert [send_when_due(filing) for _ in range(3)] == ["waiting", "unsure", "unsure"]
    jira.issues[0].searchable = True
    assert (send_when_due(filing), len(jira.issues)) == ("filed", 1)


def test_after_a_server_error_jira_is_only_asked_again_by_a_person(project, jira, ask):
    filing = ask(connect(project, jira))
    jira.refuse_next("POST", Reply("Bad gateway", 502))
    assert [send_when_due(filing), send_when_due(filing)] == ["waiting", "unsure"]
    send_again(filing)
    assert (send_when_due(filing), len(jira.issues)) == ("filed", 1)


def test_after_a_server_error_github_is_asked_again_once_the_ticket_is_known_to_be_absent(
    project, github, ask
):
    filing = ask(connect(project, github))
    github.refuse_next("POST", Reply("Bad gateway", 502))
    assert [send_when_due(filing), send_when_due(filing)] == ["waiting", "filed"]
    assert len(github.issues) == 1


def test_a_rate_limit_is_waited_out(project, server, ask):
    filing = ask(connect(project, server))
    server.limit_rate("POST", seconds=3600)
    assert send_when_due(filing) == "waiting"
    assert Tracker.objects.get().paused_until > timezone.now() + timedelta(minutes=55)
    assert (send_when_due(filing), len(server.issues)) == ("filed", 1)


def test_a_refusal_gives_the_trackers_reason_and_keeps_the_text(project, jira, ask):
    filing = ask(connect(project, jira, issue_type="Defect"))
    assert (send_when_due(filing), filing.body) == ("refused", DRAFT.body)
    assert "Specify a valid issue type" in filing.error


def test_a_filing_that_is_cancelled_after_a_worker_took_it_is_not_sent(project, github, ask):
    filing = ask(connect(project, github))
    lease = claim(Filing.objects.all(), filing.pk)
    cancel(filing)
    _send(lease)
    assert (Filing.objects.get().stage, github.writes) == ("cancelled", [])


def test_a_cancelled_filing_is_not_sent(project, github, ask):
    filing = ask(connect(project, github))
    cancel(filing)
    assert (send_when_due(filing), github.requests) == ("cancelled", [])


def test_a_refused_filing_cannot_be_tried_again_once_it_was_filed_anew(project, server, ask):
    tracker = connect(project, server)
    server.refuse_next("POST", Reply({"message": "No"}, 422))
    refused = ask(tracker)
    assert (send_when_due(refused), send_when_due(ask(tracker))) == ("refused", "filed")
    Filing.objects.filter(pk=refused.pk).update(stage="refused")  # as the first release left it
    send_again(refused)
    assert (send_when_due(refused), len(server.issues)) == ("cancelled", 1)
    assert f"already filed as {server.reference(server.issues[0])}" in refused.error


def test_a_refused_filing_can_be_edited(project, github, ask, admin_client):
    github.refuse_next("POST", Reply({"message": "No"}, 422))
    send_when_due(filing := ask(connect(project, github)))
    page = project.url("tickets:filing", filing.pk)
    assert DRAFT.body in admin_client.get(page).context["form"]["body"].value()
    admin_client.post(page, {"marker": filing.marker, "title": "Shorter", "body": "Less", "labels": "a, b"})
    assert send_when_due(filing) == "filed"
    assert (github.issues[0].title, github.issues[0].labels) == ("Shorter", ["a", "b"])


def test_a_cancelled_filing_whose_answer_was_lost_is_found_by_the_next(project, server, ask):
    lost = ask(tracker := connect(project, server))
    server.lose_next_answer("POST")
    server.limit_rate("GET")
    send_when_due(lost)
    cancel(lost)
    assert send_when_due(ask(tracker)) == "cancelled"
    assert references(project) == [[server.reference(issue) for issue in server.issues]]


def test_two_filings_that_a_merge_has_made_alike_file_one_ticket(project, github, ask):
    tracker = connect(project, github)
    add_nights(project, {BASIC: "C"})
    first, second = ask(tracker), request_filing(tracker, DRAFT, uuid4(), test=named(project, BASIC))
    merge_tests(project, named(project), named(project, BASIC))
    assert [send_when_due(second), send_when_due(first)] == ["cancelled", "filed"]


def draft_page(project, tracker):
    return project.url("tickets:draft", test=named(project).pk, tracker=tracker.pk)


def test_a_second_person_with_another_title_is_told_and_keeps_their_text(project, github, ask, admin_client):
    send_when_due(ask(tracker := connect(project, github)))
    page = admin_client.post(
        draft_page(project, tracker), {"marker": uuid4(), "title": "Mine", "body": "My words"}
    )
    assert "already filed as acme/provider#1" in page.text
    assert "My words" in page.text
    assert Filing.objects.count() == 1


def test_the_other_tracker_takes_the_edited_draft_while_the_first_is_down(
    project, github, jira, ask, admin_client
):
    first, other = connect(project, github), connect(project, jira)
    github.limit_rate("GET")
    send_when_due(stuck := ask(first))
    assert "rate limit</h2>" in admin_client.get(project.url("tickets:filing", stuck.pk)).text
    edited = {"marker": stuck.marker, "title": "Edited", "body": "My words"}
    assert (
        "My words" in admin_client.post(draft_page(project, other), edited | {"from_tracker": first.pk}).text
    )
    admin_client.post(draft_page(project, other), edited)
    assert [send_when_due(filing) for filing in Filing.objects.exclude(stage="cancelled")] == ["filed"]
    assert ([issue.title for issue in jira.issues], github.issues) == (["Edited"], [])


def test_removing_a_tracker_warns_of_its_waiting_filings(project, github, ask, admin_client):
    page = project.url("tickets:tracker", ask(connect(project, github)).tracker_id)
    assert "1 unfiled draft will be lost" in admin_client.post(page, {"remove": ""}).text
    for _ in range(2):
        assert admin_client.post(f"{page}?remove", {"confirmed": "yes"}).status_code == 302
    assert not project.trackers.exists()
