import pytest

from tests.histories import MESSAGES, at, store, store_history
from tests.triage.tickets.arrangements import (
    BASIC,
    NODE,
    before_night,
    connect,
    night,
    references,
    signature_of,
    sync,
)
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.tickets.discovery import discover, pending
from triage.tickets.linking import link_ticket, unlink
from triage.tickets.models import Link


@pytest.fixture(autouse=True)
def history(project):
    store_history(project, {NODE: "CD", BASIC: ".D"})


def suggested(project):
    return {
        (each.ticket.reference, each.signature, each.test and each.test.name) for each in pending(project)
    }


def skip(project, reason):
    attempt = ReportedAttempt("tpu", NODE, Status.SKIPPED, 0, reason)
    store(project, ReportedRun([attempt], id="skipping", started_at=at(night(2))))


def test_names_patterns_and_messages_suggest_the_narrowest_link(project, server):
    block = "```\n{}\n```" if server.kind == "github" else "{{code}}{}{{code}}"
    by_name = server.add(f"Failing test(s): {BASIC}")
    by_pattern = server.add("TPU", "TestAccTPUNode_* are red")
    by_message = server.add("Drift", block.format(MESSAGES["D"]))
    by_both = server.add(NODE, block.format(MESSAGES["C"].replace("us-central1-b", "europe-west4-a")))
    server.add(NODE, labels=["enhancement"])
    sync(connect(project, server))
    assert suggested(project) == {
        (server.reference(by_name), None, BASIC),
        (server.reference(by_pattern), None, BASIC),
        (server.reference(by_pattern), None, NODE),
        (server.reference(by_message), signature_of(project, "D"), None),
        (server.reference(by_both), signature_of(project, "C"), NODE),
    }
    assert not Link.objects.exists()


def test_exact_names_link_themselves_if_allowed_and_an_unlink_sticks(project, github):
    github.add(BASIC)
    github.add("TestAccTPUNode_*")
    tracker = connect(project, github, links_exact_names=True)
    sync(tracker)
    assert references(project) == [[], ["acme/provider#1"], []]
    unlink(Link.objects.get())
    sync(tracker)
    assert references(project) == [[], [], []]
    assert {reference for reference, *_ in suggested(project)} == {"acme/provider#2"}


def test_a_dismissed_suggestion_is_not_made_again_and_others_keep_their_ids(project, github):
    github.add(f"{NODE} and {BASIC}")
    tracker = connect(project, github)
    sync(tracker)
    pending(project).filter(test__name=NODE).update(dismissed=True)
    kept = pending(project).get()
    sync(tracker)
    assert list(pending(project)) == [kept]


def test_a_ticket_linked_to_a_signature_is_not_widened_to_the_tests_that_it_names(project, github):
    github.add(NODE)
    tracker = connect(project, github, links_exact_names=True)
    link_ticket(project, "#1", signature=signature_of(project, "C"))
    sync(tracker)
    assert references(project) == [["acme/provider#1"], [], []]


def test_every_sync_sees_edits_and_closes(project, github):
    issue, tracker = github.add(NODE), connect(project, github)
    sync(tracker)
    issue.title = BASIC
    sync(tracker)
    assert suggested(project) == {("acme/provider#1", None, BASIC)}
    github.close(issue, before_night(2))
    sync(tracker)
    assert not project.tickets.exists()


def test_a_ticket_named_in_a_skip_reason_is_read_and_suggested(project, github):
    github.add("No TPUs", labels=[])
    skip(project, f"node_test.go:17: skipped until {github.page}/issues/1 is fixed")
    sync(connect(project, github))
    assert suggested(project) == {("acme/provider#1", None, NODE)}
    assert project.tickets.get().title == "No TPUs"


def test_skip_reasons_are_read_with_no_tracker(project):
    skip(project, "Flaky, see b/261834151")
    discover(project)
    assert suggested(project) == {("b/261834151", None, NODE)}


def test_a_dismissed_suggestion_does_not_return_when_its_ticket_is_closed_and_reopened(project, server):
    tracker, issue = connect(project, server), server.add(f"{NODE} and {BASIC}")
    sync(tracker)
    pending(project).filter(test__name=NODE).update(dismissed=True)
    server.close(issue, before_night(2))
    sync(tracker)
    assert suggested(project) == set()
    server.reopen(issue)
    sync(tracker)
    assert suggested(project) == {(server.reference(issue), None, BASIC)}
