from datetime import timedelta

import pytest

from tests.histories import MESSAGES, at, attempts, store, store_history
from tests.triage.tickets.arrangements import (
    BASIC,
    MARCH,
    NODE,
    add_nights,
    before_night,
    named,
    night,
    sentences,
    signature_of,
)
from triage.reported import ReportedRun, ReportedRunFailure
from triage.tickets import observations
from triage.tickets.coverage import Coverage
from triage.tickets.fixes import set_fix_date, set_state
from triage.tickets.linking import link_ticket
from triage.tickets.trackers import State


@pytest.fixture
def ticket(project):
    """For the capacity failures of March, and closed as done at its end."""
    store_history(project, {NODE: MARCH})
    ticket = link_ticket(project, "b/1", signature=signature_of(project, "C")).ticket
    set_state(ticket, State.DONE, before_night(31))
    return ticket


def ticket_status(project):
    return Coverage(project).ticket_status(signature_of(project, "C").pk, [(named(project).pk, "tpu")])


def test_new_nights_move_it_from_verifying_to_fixed(project, ticket):
    add_nights(project, {NODE: ".D.s."})
    assert sentences(ticket) == {"default": "verifying: 3 of 8 clean runs"}
    add_nights(project, {NODE: "....."})
    ticket.refresh_from_db()
    assert (ticket.status, ticket.verifications.get().on) == ("fixed", night(40))


def test_each_variant_is_verified_at_its_own_rate(project, ticket):
    store_history(project, {NODE: "C" * 31 + "."}, variant="Beta")
    ticket.refresh_from_db()
    assert sentences(ticket) == {"Beta": "fixed", "default": "verifying: 0 of 8 clean runs"}
    assert ticket.status == "verifying"


def test_a_recurrence_after_a_verified_fix_returns_it_to_the_inbox_until_a_new_ticket_takes_over(
    project, ticket
):
    add_nights(project, {NODE: "." * 9})
    add_nights(project, {NODE: "."})
    assert ticket_status(project).ticketed
    add_nights(project, {NODE: "C"})
    assert (ticket_status(project).ticketed, ticket_status(project).failed_again) == (False, [ticket])
    link_ticket(project, "b/2", signature=signature_of(project, "C"))
    assert (ticket_status(project).ticketed, ticket_status(project).failed_again) == (True, [])


def test_a_build_from_before_the_fix_that_is_scraped_later_is_no_recurrence(project, ticket):
    add_nights(project, {NODE: ".."})
    late = ReportedRun(id="late", queued_at=at(night(30), 23), started_at=at(night(31), 5))
    late.attempts += attempts(NODE, "C")
    store(project, late)
    assert sentences(ticket)["default"].startswith("verifying: 2 of")


def test_a_failure_that_passed_on_retry_is_a_recurrence(project):
    store_history(project, {NODE: "EE.r"})
    ticket = link_ticket(project, "b/1", test=named(project)).ticket
    set_state(ticket, State.DONE, before_night(2))
    assert sentences(ticket) == {"default": "failed again on 2023-03-04"}


def test_an_edited_fix_date_counts_until_the_ticket_is_reopened(project, ticket):
    add_nights(project, {NODE: "C.."})
    set_fix_date(ticket, before_night(32))
    assert sentences(ticket)["default"].startswith("verifying: 2 of")
    set_state(ticket, State.OPEN)
    set_state(ticket, State.DONE, before_night(34))
    assert sentences(ticket)["default"].startswith("verifying: 0 of")


@pytest.mark.parametrize("state", [State.DUPLICATE, State.NOT_PLANNED])
def test_only_a_ticket_closed_as_done_is_verified(project, ticket, state):
    set_state(ticket, state)
    add_nights(project, {NODE: "C"})
    assert sentences(ticket) == {}
    assert not ticket_status(project).ticketed


def test_open_tickets_are_flagged_as_passing_or_skipped(project):
    store_history(project, {NODE: "CCCC....", BASIC: "DDDDssss"})
    passing, skipped = (
        link_ticket(project, f"b/{n}", test=named(project, name)) for n, name in enumerate([NODE, BASIC])
    )
    assert (passing.ticket.status, skipped.ticket.status) == ("passing", "skipped")


def test_an_outage_is_no_recurrence_of_a_ticket_for_one_test(project):
    others = {f"TestAccOther{number}": "." * 12 + "E" for number in range(40)}
    store_history(project, {NODE: "C.C.C.C.C.C.E", **others})
    assert project.outages.exists()
    ticket = link_ticket(project, "b/1", test=named(project)).ticket
    set_state(ticket, State.DONE, before_night(11))
    assert sentences(ticket) == {"default": "verifying: 1 of 4 clean runs"}


def test_a_recurrence_in_a_test_whose_passes_are_not_read_still_counts(project, ticket, monkeypatch):
    monkeypatch.setattr(observations, "FOLLOWED_TESTS", 1)
    add_nights(project, {NODE: "..", BASIC: ".C"})
    assert sentences(ticket) == {"default": "failed again on 2023-04-02"}


def test_a_failure_of_the_run_is_verified_by_nights_on_which_its_suite_ran(project):
    for index in range(4):
        failure = ReportedRunFailure("tpu", MESSAGES["E"])
        store(project, ReportedRun(id=f"red{index}", started_at=at(night(index)), failures=[failure]))
    ticket = link_ticket(project, "b/1", signature=signature_of(project, "E")).ticket
    set_state(ticket, State.DONE, at(night(3)) + timedelta(hours=5))
    add_nights(project, {NODE: "."})
    assert sentences(ticket) == {"default": "fixed"}


@pytest.mark.parametrize("others_go_on", [True, False], ids=["its tests left", "the variant stopped"])
def test_a_variant_that_no_longer_runs_is_not_waited_for(project, ticket, others_go_on):
    store_history(project, {NODE: MARCH + ".", BASIC: "." * (53 if others_go_on else 1)}, variant="Beta")
    store_history(project, {NODE: "." * 22}, first=night(31))
    assert sentences(ticket) == {"Beta": "verifying: 1 of 8 clean runs", "default": "fixed"}
    add_nights(project, {NODE: "."})
    ticket.refresh_from_db()
    assert sentences(ticket) == {"Beta": "not run since 2023-04-01", "default": "fixed"}
    assert ticket.status == "fixed"


def test_a_variant_that_runs_once_a_month_is_waited_for(project, ticket):
    store_history(project, {NODE: "C.C."}, first=night(-70), variant="Monthly", days_apart=30)
    add_nights(project, {NODE: "." * 20})
    assert sentences(ticket)["Monthly"].startswith("verifying: 0 of")


def test_a_ticket_whose_tests_were_all_deleted_is_neither_fixed_nor_verifying(project, ticket):
    add_nights(project, {BASIC: "." * 23})
    ticket.refresh_from_db()
    assert (ticket.status, ticket.fix_sentence) == ("done", "not run since 2023-03-31")


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (
            MESSAGES["C"],
            "Error: The zone 'us-central1-b' does not have enough resources available",
            "verifying",
        ),
        (
            "the widget ledger lost its sprocket count",
            "the widget ledger lost track of sprockets",
            "verifying",
        ),
        ("the widget ledger lost its sprocket count", "a gizmo came back upside down", "fixed"),
        (MESSAGES["C"], MESSAGES["D"], "fixed"),
    ],
)
def test_a_verified_fix_does_not_outlast_a_rewording_of_its_error(project, monkeypatch, old, new, status):
    monkeypatch.setitem(MESSAGES, "O", old)
    monkeypatch.setitem(MESSAGES, "N", new)
    store_history(project, {NODE: "OOOOO" + "." * 12})
    ticket = link_ticket(project, "b/1", signature=signature_of(project, "O")).ticket
    set_state(ticket, State.DONE, before_night(5))
    assert ticket.status == "fixed"
    add_nights(project, {NODE: "N.N"})
    set_fix_date(ticket, None)
    ticket.refresh_from_db()
    assert ticket.status == status
    assert (signature_of(project, "N").title in ticket.verifications.get().reason) == (status != "fixed")
