"""The inbox is all clear only when it is, and calls new or worse only what is."""

import pytest

from tests.histories import at, store_history
from tests.triage.inbox.reading import groups, many, night, only_row, rows, store_suites
from triage.api.listings import failures_of
from triage.decisions import signatures as decisions
from triage.inbox.listing import listed
from triage.inbox.overview import read_inbox
from triage.inbox.warnings import MissingResults, collect_warnings
from triage.tickets.coverage import Coverage
from triage.tickets.failure_rows import failure_rows
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_ticket
from triage.tickets.trackers import State
from triage.tickets.unticketed import unticketed


def snooze_all(project):
    decisions.snooze(project, list(project.signatures.all()), 0, None)
    assert read_inbox(project).to_decide == []


@pytest.mark.parametrize(("more", "group"), [(8, "worse"), (28, "outage")])
def test_a_snooze_on_half_a_night_ends_when_the_rest_is_far_worse(project, more, group):
    store_history(project, many(2, "C" * 8) | many(100, "." * 8, "TestSound"))
    store_history(project, many(more, "." * 7), suite="sql")
    snooze_all(project)
    store_history(project, many(more, "C"), suite="sql", first=night(7))
    assert [row.placement.group for row in rows(project) if not row.cluster] == [group]


def test_a_snoozed_outage_wakes_when_it_grows(project):
    store_history(
        project, many(22, ".....EE") | many(2, "......E", "TestNext") | many(126, ".......", "TestLater")
    )
    snooze_all(project)
    store_history(project, many(22, "E") | many(2, "E", "TestLater"), first=night(7))
    assert groups(project) == [("handled", "service_error")]
    store_history(project, many(22, "E") | many(126, "E", "TestLater"), first=night(8))
    assert only_row(project).placement == ("outage", "Worse than when snoozed: 150 tests, up from 24")


def test_a_ticket_does_not_keep_a_snoozed_row_asleep(project):
    store_history(project, many(2, "C" * 10) | many(200, "." * 10, "TestSound"))
    link_ticket(project, "b/1", signature=project.signatures.get())
    snooze_all(project)
    store_history(
        project, many(2, "C") | many(200, ".", "TestSound") | many(10, "C", "TestAdded"), first=night(10)
    )
    group, reason = only_row(project).placement
    assert (group, reason.split(":")[0]) == ("worse", "Worse than when snoozed")


@pytest.mark.parametrize("state", [State.DUPLICATE, State.NOT_PLANNED])
def test_a_ticket_that_was_closed_unfixed_covers_nothing(project, state):
    store_history(project, {"TestA": "C" * 12})
    signature = project.signatures.get()
    set_state(link_ticket(project, "b/1", signature=signature).ticket, state, at(night(9)))
    assert only_row(project).placement == ("back", f"It still fails, but b/1 was {state.label.lower()}")
    assert unticketed(Coverage(project), project.failures.all()).share.count == "12 of 12"
    assert {tuple(row["tickets"]) for row in failure_rows(project, failures_of(project))} == {("b/1",)}
    snooze_all(project)
    decisions.end_snooze([signature])
    link_ticket(project, "b/2", signature=signature)
    assert groups(project) == [("handled", "capacity")]


def test_missing_nights_are_not_all_clear(project):
    store_history(project, {"TestA": "." * 10})
    assert read_inbox(project, at(night(10))).all_clear
    assert read_inbox(project, at(night(19))).why_not_clear == ["No results since 10 Mar 2023."]


def test_a_troubled_source_is_not_all_clear(project):
    def trouble(**_):
        return [MissingResults("The token was refused.", "/", "Check")]

    store_history(project, {"TestA": "." * 10})
    collect_warnings.connect(trouble)
    try:
        assert read_inbox(project).why_not_clear == ["The token was refused."]
    finally:
        collect_warnings.disconnect(trouble)


@pytest.mark.parametrize(
    ("marks", "group", "all_clear"),
    [
        ("." * 18 + "CC", "failing", False),
        ("." * 18 + "DC", "failing", False),
        ("C.C..C.C..C.C..CC.CC", "ongoing", False),
        ("C.C..C.C..C.C.....CC", "ongoing", False),
        (" " * 18 + "CC", "ongoing", False),
        ("." * 19 + "C", "ongoing", True),
        ("." * 17 + "CC.", "ongoing", True),
        ("." * 10 + "C" * 10, "ongoing", True),
    ],
)
def test_a_test_that_newly_fails_twice_under_a_large_old_signature(project, marks, group, all_clear):
    store_suites(project, {"sql": many(9, "C" * 20), "tpu": {"TestA": marks, "TestFine": "." * 20}})
    (row,) = (each for each in rows(project) if each.signature.category == "capacity")
    assert (row.placement.group, read_inbox(project).all_clear) == (group, all_clear)


def test_what_changed_is_said_of_the_tests_that_began_to_fail_then(project):
    marks = {"TestA": "." * 17 + "CCC", "TestB": "." * 17 + "CCC", "TestC": "." * 18 + "CC"}
    store_history(project, many(30, "C" * 20) | marks)
    row = only_row(project)
    assert row.changes_lead == "2 tests began to fail on 18 Mar 2023, when"
    assert [(each.before, each.after) for each in row.changes] == [("c230317", "c230318")]


def test_such_a_test_wakes_a_snooze_and_its_own_ticket_covers_it(project):
    store_history(project, many(9, "C" * 10) | {"TestA": "." * 10})
    snooze_all(project)
    store_history(project, many(9, "CC") | {"TestA": "CC"}, first=night(10))
    assert only_row(project).placement.group == "failing"
    link_ticket(project, "b/1", test=project.tests.get(name="TestA"))
    assert read_inbox(project).all_clear


def test_a_signature_whose_suite_stopped_running_does_not_stay_new(project):
    store_suites(project, {"sql": {"TestB": "." * 12}, "tpu": {"TestA": "....CC"}}, days_apart=7)
    assert groups(project) == [("ongoing", "capacity")]


def test_a_new_signature_says_if_its_tests_were_already_failing(project):
    store_history(project, {"TestA": "..DDDDDDDDDC"})
    assert rows(project)[0].placement == ("new", "Its tests were already failing another way")


def test_a_weekly_suite_is_told_about_runs(project):
    store_history(project, {"TestA": "C" * 8 + "." * 10 + "C"}, days_apart=7)
    assert only_row(project).placement.reason == "Back after 10 runs without it"


@pytest.mark.parametrize("marks", ["." * 12 + "C.", "C" * 6 + "." * 12 + "C.", "C" + "." * 20 + "C" * 7])
def test_a_weekly_row_that_has_passed_since_or_rose_long_ago_asks_for_nothing(project, marks):
    store_history(project, many(2, marks), days_apart=7)
    assert read_inbox(project).to_decide == []


def test_an_outage_that_has_just_ended_says_so(project):
    store_history(project, many(30, ".....EE."))
    assert listed(only_row(project))["reason"] == "Over since 8 Mar 2023"
