"""Tests that broke together are a row of their own, under any signature."""

import pytest

from tests.histories import at, store_history
from tests.triage.inbox.reading import many, night, rows, store_suites
from triage.data.rebuild import rebuild
from triage.decisions import signatures as decisions
from triage.figures.clusters import clusters_begun, present_clusters
from triage.inbox.listing import listed
from triage.inbox.overview import read_inbox
from triage.models import Message, Role
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_many, link_ticket
from triage.tickets.trackers import State

GOOD = "." * 12


@pytest.fixture(autouse=True)
def old_signature(project):
    store_suites(project, {"sql": {"TestOld": "C" * 13, **many(60, "." * 13, "TestSound")}})
    return project.signatures.get()


def store_tpu(project, marks, count=4, **options):
    store_history(project, many(count, marks) | many(4, "." * len(marks), "TestFine"), **options)


def clusters(project):
    return [(row.placement.group, row.test_count) for row in rows(project) if row.cluster]


def subjects(project):
    return decisions.to_decide_on(project, present_clusters(project))


def test_they_are_a_row_under_an_old_signature(project, old_signature):
    store_tpu(project, GOOD + "C")
    assert listed(rows(project)[0]) | {"reason": ""} == {
        "group": "together",
        "title": "4 tests in tpu broke together",
        "signature": old_signature.key,
        "category": "capacity",
        "tests": [{"suite": "tpu", "test": name} for name in many(4, "")],
        "since": night(12),
        "reason": "",
        "tickets": [],
        "changed": [{"name": "commit", "before": "c230312", "after": "c230313"}],
    }


def test_their_signatures_and_variants_may_differ(project):
    for variant in ("GA", "Beta"):
        store_history(project, {f"Test{mark}": GOOD + mark for mark in "CDTE"}, variant=variant)
    assert clusters(project) == [("together", 4)]


@pytest.mark.parametrize("marks", [" " * 12 + "C", "s" * 12 + "C", "C" * 10 + "..C"])
def test_tests_that_had_not_been_passing_did_not_break(project, marks):
    store_tpu(project, marks)
    assert clusters(project) == []


def test_an_outage_is_no_cluster(project):
    store_tpu(project, GOOD + "E", count=30)
    assert (rows(project)[0].placement.group, clusters(project)) == ("outage", [])


def test_a_new_signature_with_just_those_tests_is_not_repeated(project):
    store_tpu(project, GOOD + "D")
    assert [(row.placement.group, row.test_count) for row in read_inbox(project).to_decide] == [("new", 4)]


def test_an_old_signature_with_just_those_tests_gives_way(project):
    store_tpu(project, "D" + GOOD[1:] + "D")
    assert [row.title for row in rows(project) if row.signature.category == "plan_drift"] == [
        "4 tests in tpu broke together"
    ]


def test_a_ticket_or_snooze_on_the_signature_does_not_silence_it(project, old_signature):
    store_tpu(project, GOOD + "C")
    link_ticket(project, "b/1", signature=old_signature)
    decisions.snooze(project, [old_signature], 0, None)
    assert [row.placement.group for row in rows(project)] == ["together", "handled"]


def test_tickets_on_each_of_its_tests_do_until_they_are_closed_unfixed(project):
    store_tpu(project, GOOD + "C")
    first, *others = project.tests.filter(name__startswith="TestAcc")
    link_many(project, "b/1", [(None, each) for each in others])
    assert clusters(project) == [("together", 4)]
    ticket = link_ticket(project, "b/2", test=first).ticket
    assert clusters(project) == [("handled", 4)]
    set_state(ticket, State.NOT_PLANNED, at(night(12), 20))
    assert clusters(project) == [("back", 4)]


def test_it_shrinks_as_tests_pass_and_ends_when_they_do(project):
    store_history(project, many(3, GOOD + "C.C") | {"TestLast": GOOD + "CCC"})
    assert clusters(project) == [("together", 1)]
    store_history(project, {"TestLast": "."}, first=night(15))
    assert clusters(project) == []


def test_an_old_one_asks_for_no_decision(project):
    store_tpu(project, GOOD + "C" * 9)
    assert clusters(project) == [("ongoing", 4)]


def test_a_snoozed_one_wakes_when_the_rest_of_its_night_brings_more(project):
    store_tpu(project, GOOD + "C")
    store_history(project, many(3, GOOD, "TestLate"))
    decisions.snooze(project, subjects(project), 0, None)
    assert clusters(project) == [("handled", 4)]
    store_history(project, many(3, "C", "TestLate"), first=night(12))
    assert rows(project)[0].placement == ("together", "Worse than when snoozed: 7 tests, up from 4")


def test_decisions_survive_a_late_run_a_rebuild_and_new_signature_keys(project, member, old_signature):
    user = member(Role.MAINTAINER)
    store_tpu(project, GOOD[1:])
    store_tpu(project, "C", first=night(12))
    decisions.snooze(project, subjects(project), 0, user)
    decisions.assign(subjects(project), user, user)
    decisions.add_note(subjects(project), "Asked the cloud", user)

    store_tpu(project, "C", first=night(11))
    project.signatures.update(key="former")
    Message.objects.update(signature_key="former")
    rebuild(project)
    (row,) = (each for each in rows(project) if each.cluster)
    assert (row.first_night, row.signature.key) == (night(11), old_signature.key)
    assert (row.is_snoozed, row.decisions.assignment.user) == (True, user)
    assert [note.text for note in row.decisions.notes] == ["Asked the cloud"]


def test_the_next_break_of_the_same_tests_is_not_snoozed(project):
    store_tpu(project, GOOD + "C")
    decisions.snooze(project, subjects(project), 0, None)
    store_tpu(project, GOOD + "C", first=night(13))
    assert clusters(project) == [("together", 4)]


def test_a_period_has_the_clusters_that_began_in_it_as_they_stood_at_its_end(project):
    store_tpu(project, GOOD + "CC..")

    def failing(first, last):
        return [len(each.failing) for each in clusters_begun(project, night(first), night(last))]

    assert [failing(6, 11), failing(7, 13), failing(9, 15), failing(13, 15), failing(40, 46)] == [
        *([], [4], [0], [], [])
    ]


def test_an_outage_that_becomes_a_lasting_break_is_no_cluster_on_that_night(project):
    store_history(project, many(30, "." * 5 + "E" * 17) | many(60, "." * 22, "TestSound"))
    assert project.events.get(kind="outage_ended").known_on < project.latest_night
    assert clusters_begun(project, night(0), night(21)) == present_clusters(project) == []
