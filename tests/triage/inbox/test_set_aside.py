"""Snoozed and ticketed rows go last, and return when they need a decision again."""

import pytest

from tests.histories import at, store_history
from tests.triage.inbox.reading import groups, many, night, only_row, rows
from triage.decisions import signatures as decisions
from triage.models import Role
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_ticket
from triage.tickets.trackers import State


@pytest.fixture
def signature(project):
    store_history(project, {"TestBroken": "C" * 10, **many(4, "." * 10)})
    return project.signatures.get()


def go_on(project, broken, others=None, first=10):
    store_history(project, {"TestBroken": broken, **many(4, others or "." * len(broken))}, first=night(first))


def test_a_snoozed_row_stays_last_while_it_fails_as_before(project, signature):
    decisions.snooze(project, [signature], 0, None)
    go_on(project, "C" * 40)
    assert groups(project) == [("handled", "capacity")]


def test_a_snoozed_row_returns_when_it_gets_worse_and_can_be_snoozed_at_the_new_level(project, signature):
    decisions.snooze(project, [signature], 0, None)
    go_on(project, "CC", ".C")
    together, woken = rows(project)
    assert woken.placement == ("worse", "Worse than when snoozed: 5 failures in the latest night, up from 1")
    decisions.snooze(project, [signature, *decisions.to_decide_on(project, [together.cluster])], 0, None)
    go_on(project, "CCCC", "CCCC", first=12)
    assert groups(project) == [("handled", "capacity")] * 2


def test_a_row_that_got_worse_long_after_its_snooze_does_not_slip_back(project, signature):
    decisions.snooze(project, [signature], 0, None)
    go_on(project, "C" * 40, "C" * 40)
    assert groups(project) == [("worse", "capacity")]


def test_a_snooze_for_a_week_runs_out(project, signature, time_machine):
    time_machine.move_to(at(night(9), 9))
    decisions.snooze(project, [signature], 7, None)
    time_machine.move_to(at(night(16), 9))
    go_on(project, "C" * 6)
    assert groups(project) == [("handled", "capacity")]
    go_on(project, "C", first=16)
    assert groups(project) == [("ongoing", "capacity")]


def test_a_snooze_does_not_hide_a_later_outage(project, signature):
    store_history(project, many(40, "." * 10), suite="sql")
    decisions.snooze(project, [signature], 0, None)
    store_history(project, many(40, "C"), suite="sql", first=night(10))
    assert groups(project) == [("outage", "capacity")]
    decisions.snooze(project, [signature], 0, None)
    assert groups(project) == [("handled", "capacity")]


def test_decisions_follow_a_merged_signature(project, signature, member):
    user = member(Role.MAINTAINER)
    former = project.signatures.create(key="former", title="Former", category="capacity")
    decisions.snooze(project, [former], 0, user)
    decisions.assign([former], user, user)
    decisions.add_note([former], "Asked for more quota", user)
    project.signatures.filter(pk=former.pk).update(merged_into=signature)
    row = only_row(project)
    assert (row.placement.group, row.decisions.assignment.user) == ("handled", user)
    assert [note.text for note in row.decisions.notes] == ["Asked for more quota"]
    decisions.end_snooze([signature])
    assert only_row(project).placement.group == "ongoing"


def test_a_ticketed_signature_returns_when_it_spreads_to_another_suite(project, signature):
    link_ticket(project, "b/1", signature=signature)
    assert groups(project) == [("handled", "capacity")]
    store_history(project, {"TestElsewhere": "C"}, suite="sql", first=night(10))
    assert only_row(project).placement == ("worse", "Spread to sql since it was ticketed")
    link_ticket(project, "b/1", signature=signature)
    assert groups(project) == [("handled", "capacity")]


def test_failing_again_after_a_fix_returns_a_row_until_it_is_snoozed_anew(project, signature):
    ticket = link_ticket(project, "b/1", signature=signature).ticket
    decisions.snooze(project, [signature], 0, None)
    set_state(ticket, State.DONE, at(night(9), 20))
    go_on(project, "..C....")
    assert only_row(project).placement == ("back", "Failed again after the fix for b/1")
    decisions.snooze(project, [signature], 0, None)
    assert groups(project) == [("handled", "capacity")]
