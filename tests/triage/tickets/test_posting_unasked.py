"""What is posted with nobody's click, which only an admin's opt-in allows."""

from django.utils import timezone

from tests.histories import store_history
from tests.triage.tickets.arrangements import MARCH, NODE, add_nights, before_night, connect, named, sync
from triage.models.jobs import claim
from triage.tickets.comments import keep_comments
from triage.tickets.filing import due_filings, send_filing
from triage.tickets.linking import link_ticket

GREEN = "." * 20
BREAKS = {"TestAccA_one": GREEN + "D" * 7, "TestAccA_two": GREEN + "D" * 7, "TestAccB_one": GREEN + "T" * 7}


def sync_and_send(tracker):
    assert sync(tracker) == ""
    for filing in due_filings():
        send_filing(filing.pk)


def test_by_default_nothing_is_posted(project, github):
    store_history(project, BREAKS)
    tracker = connect(project, github)
    link_ticket(project, github.reference(github.add("Slow")), test=named(project, "TestAccB_one"))
    sync_and_send(tracker)
    assert github.writes == []


def test_one_comment_is_kept_up_to_date_even_when_an_answer_is_lost(project, server):
    store_history(project, {NODE: MARCH})
    tracker, issue = connect(project, server, keeps_comment=True), server.add("No TPUs")
    link_ticket(project, server.reference(issue), test=named(project))
    server.lose_next_answer("POST")
    assert sync(tracker) != ""
    sync(tracker)
    server.close(issue, before_night(31))
    add_nights(project, {NODE: "..."})
    sync(tracker)
    writes = len(server.writes)
    sync(tracker)
    (comment,) = issue.comments.values()
    assert "verifying: 3 of 8 clean runs" in comment
    assert len(server.writes) == writes


def test_a_sync_that_lost_its_lease_posts_no_comment(project, github):
    store_history(project, {NODE: MARCH})
    tracker = connect(project, github, keeps_comment=True)
    link_ticket(project, github.reference(github.add("No TPUs")), test=named(project))
    lease = claim(project.trackers.all(), tracker.pk)
    project.trackers.update(leased_until=timezone.now())
    keep_comments(tracker, tracker.client(), lease)
    assert github.writes == []
    sync(tracker)
    assert len(github.writes) == 1


def test_newly_broken_signatures_are_filed_once_each_within_the_nightly_cap(project, github):
    store_history(project, BREAKS | {"TestAccOld": "C" * 27, "TestAccFlaky": "E.." * 9})
    tracker = connect(project, github, files_broken=True, nightly_cap=1)
    sync_and_send(tracker), sync_and_send(tracker)
    assert [issue.title for issue in github.issues] == ["Failing test(s): TestAccA_one and 1 more"]
    for _ in range(2):
        add_nights(project, {name: marks[-1] for name, marks in BREAKS.items()} | {"TestAccOld": "C"})
        sync_and_send(tracker)
    assert [issue.title for issue in github.issues][1:] == ["Failing test(s): TestAccB_one"]


def test_nothing_is_filed_for_what_an_unlinked_ticket_already_names(project, github):
    store_history(project, BREAKS)
    github.add("TestAccA_* and TestAccB_one are red")
    sync_and_send(connect(project, github, files_broken=True))
    assert github.writes == []


def test_an_outage_gets_at_most_one_ticket(project, github):
    store_history(project, {f"TestAccThing{number}": GREEN + "E" * 6 for number in range(40)})
    sync_and_send(connect(project, github, files_broken=True, nightly_cap=50))
    assert len(github.issues) <= 1
