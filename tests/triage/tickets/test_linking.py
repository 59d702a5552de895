import pytest
from django.core.management import CommandError, call_command

from tests.histories import store_history
from tests.triage.tickets.arrangements import (
    BASIC,
    NODE,
    add_nights,
    connect,
    named,
    references,
    sentences,
    signature_of,
)
from triage.data.rebuild import rebuild
from triage.decisions.renames import merge_tests
from triage.derive import derive
from triage.lib.errors import BadInput
from triage.models import Project, Role
from triage.teaching.merging import merge, split
from triage.tickets.catalogue import place_tickets
from triage.tickets.coverage import Coverage
from triage.tickets.linking import link_ticket, restore, unlink
from triage.tickets.models import Link, TicketSettings


def ticket_status(project, signature):
    failing = project.failures.filter(signature=signature).values_list("test", "suite")
    return Coverage(project).ticket_status(signature.pk, failing)


def test_a_signature_link_shows_on_past_and_future_failures_of_any_test(project):
    store_history(project, {NODE: "CD"})
    link_ticket(project, "b/261834151", signature=signature_of(project, "C"))
    add_nights(project, {BASIC: "C"})
    rebuild(project)
    assert references(project) == [["b/261834151"], [], ["b/261834151"]]


def test_one_test_can_have_a_ticket_for_each_way_it_fails(project):
    store_history(project, {NODE: "CDE", BASIC: "   C"})
    link_ticket(project, "b/1", signature=signature_of(project, "C"), test=named(project))
    link_ticket(project, "OPS-2", signature=signature_of(project, "D"), test=named(project))
    assert references(project) == [["b/1"], ["OPS-2"], [], []]


def test_a_test_link_covers_all_its_failures_and_its_subtests(project):
    store_history(project, {NODE: "CD.", f"{NODE}/small": "  E", f"{NODE}2": "   E"})
    link_ticket(project, "b/1", test=named(project))
    assert references(project) == [["b/1"], ["b/1"], ["b/1"], []]


def test_a_signature_that_spreads_to_another_suite_needs_a_decision_until_it_is_linked_again(project):
    store_history(project, {NODE: "C"})
    capacity = signature_of(project, "C")
    link_ticket(project, "b/1", signature=capacity)
    add_nights(project, {BASIC: "C"})
    assert ticket_status(project, capacity).ticketed
    add_nights(project, {"TestAccInstance": "C"}, suite="compute")
    assert (ticket_status(project, capacity).ticketed, ticket_status(project, capacity).spread_to) == (
        False,
        ["compute"],
    )
    link_ticket(project, "b/1", signature=capacity)
    assert ticket_status(project, capacity).ticketed
    assert Link.objects.count() == 1


def test_a_signature_is_not_ticketed_while_one_of_its_tests_has_no_ticket(project):
    store_history(project, {NODE: "C", BASIC: "C"})
    link = link_ticket(project, "b/1", test=named(project))
    found = ticket_status(project, signature_of(project, "C"))
    assert (found.tickets, found.ticketed, found.spread_to) == ([link.ticket], False, [])


def test_a_link_follows_its_signature_into_a_merge(project):
    store_history(project, {NODE: "CED"})
    ticket = link_ticket(project, "b/1", signature=signature_of(project, "C")).ticket
    merge(signature_of(project, "C"), signature_of(project, "E"))
    derive(project)
    assert references(project) == [["b/1"], ["b/1"], []]
    assert sentences(ticket) == {"default": "last failed on 2023-03-02"}


def test_a_link_stays_with_the_parts_of_a_split_signature_but_not_with_a_new_suites(project):
    store_history(project, {NODE: "E"})
    link_ticket(project, "b/1", signature=signature_of(project, "E"))
    split(signature_of(project, "E"), "suite")
    add_nights(project, {"TestAccInstance": "E"}, suite="compute")
    assert references(project) == [["b/1"], []]


def test_a_link_follows_a_renamed_test(project):
    store_history(project, {NODE: "C", BASIC: " D"})
    link_ticket(project, "b/1", test=named(project))
    merge_tests(project, named(project), named(project, BASIC))
    derive(project)
    assert references(project) == [["b/1"], ["b/1"]]


def test_unlinking_is_recorded_and_can_itself_be_undone(project, member):
    store_history(project, {NODE: "C"})
    first, second = member(Role.MAINTAINER), member(Role.ADMIN)
    link = link_ticket(project, "b/1", test=named(project), user=first)
    unlink(link, user=second)
    assert references(project) == [[]]
    assert (link.created_by, link.removed_by, link.ticket.verifications.count()) == (first, second, 0)
    restore(link)
    assert references(project) == [["b/1"]]


def test_linking_contacts_nobody(project, github):
    store_history(project, {NODE: "C"})
    tracker = connect(project, github)
    assert link_ticket(project, "#7", test=named(project)).ticket.tracker == tracker
    assert github.requests == []


def test_spellings_from_before_a_tracker_was_set_up_become_one_ticket(project, github):
    store_history(project, {NODE: "C", BASIC: "D"})
    link_ticket(project, "#7", test=named(project))
    link_ticket(project, "ACME/provider#7", test=named(project, BASIC))
    tracker = connect(project, github)
    ticket = project.tickets.get()
    assert (ticket.url, ticket.tracker, ticket.links.count()) == (f"{github.page}/issues/7", tracker, 2)


def test_a_url_template_reaches_tickets_that_were_linked_earlier(project):
    store_history(project, {NODE: "C"})
    link_ticket(project, "b/42", test=named(project))
    TicketSettings.objects.create(project=project, url_templates="b/ https://example.com/bugs/{id}")
    place_tickets(project)
    assert project.tickets.get().url == "https://example.com/bugs/42"


def test_a_link_needs_a_target_in_its_own_project(project):
    store_history(project, {NODE: "C"})
    with pytest.raises(BadInput, match="Choose a signature"):
        link_ticket(project, "b/1")
    with pytest.raises(BadInput, match="only cover its own"):
        link_ticket(Project.objects.create(name="other"), "b/1", test=named(project))


def test_coverage_takes_the_same_few_queries_however_many_links(project, django_assert_num_queries):
    store_history(project, {f"TestAcc{number}": "C" for number in range(10)})
    for test in project.tests.all():
        link_ticket(project, f"b/{test.pk}", test=test)
    failures = list(project.failures.values_list("signature", "test", "suite"))
    with django_assert_num_queries(5):
        coverage = Coverage(project)
        assert all(coverage.tickets_for(*failure) for failure in failures)
        assert coverage.ticket_status(failures[0][0], [failure[1:] for failure in failures]).ticketed


def test_the_command_links_and_undoes(project):
    store_history(project, {NODE: "CD"})
    arguments = [
        "b/1",
        "--project",
        "provider",
        "--signature",
        signature_of(project, "D").key,
        "--test",
        NODE,
    ]
    call_command("link_ticket", *arguments)
    assert references(project) == [[], ["b/1"]]
    call_command("link_ticket", *arguments, "--undo")
    assert references(project) == [[], []]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["b/1"], "--signature, --test or both"),
        (["b/1", "--test", "TestAccNope"], "no test named “TestAccNope”"),
        (["b/1", "--signature", "nope"], "no signature “nope”"),
        (["b/1", "--test", NODE], "tpu, tpuv2. Choose one with --suite"),
        (["the ticket", "--test", NODE, "--suite", "tpu"], "is not a ticket reference"),
        (["b/1", "--test", NODE, "--suite", "tpu", "--undo"], "no such link"),
    ],
)
def test_the_command_names_the_cause_and_stores_nothing(project, arguments, cause):
    store_history(project, {NODE: "C"})
    store_history(project, {NODE: "C"}, suite="tpuv2")
    with pytest.raises(CommandError, match=cause):
        call_command("link_ticket", *arguments, "--project", "provider")
    assert not project.tickets.exists()
