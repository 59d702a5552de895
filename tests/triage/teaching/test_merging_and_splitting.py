import pytest

from tests.triage.teaching.overrides import (
    CAPACITY,
    ODD,
    TIMEOUT,
    categories,
    column,
    failed,
    signature_of,
    store_night,
    teach,
)
from triage.data.rebuild import rebuild
from triage.decisions.signatures import assign, decisions_of, snooze
from triage.derive import derive
from triage.lib.errors import BadInput
from triage.models import Role
from triage.teaching.merging import merge, split
from triage.teaching.undoing import undo

GENERIC = "Error: Error waiting for the operation: Error code 13, message: an internal error has occurred"


def generic(resource):
    return f'{GENERIC}\n\n  with {resource}.main,\n  on main.tf line 2, in resource "{resource}" "main":'


@pytest.fixture
def three(project):
    store_night(project, 0, failed("TestA", CAPACITY), failed("TestB", ODD), failed("TestC", TIMEOUT))
    return [signature_of(project, message) for message in (CAPACITY, ODD, TIMEOUT)]


@pytest.fixture
def whole(project):
    store_night(
        project,
        0,
        failed("TestA", generic("google_sql_user"), "sql"),
        failed("TestB", generic("google_compute_network"), "sql"),
        failed("TestC", generic("google_compute_network"), "tpu"),
        failed("TestD", GENERIC, "tpu"),
    )
    return project.signatures.get()


def test_a_merge_takes_past_and_future_failures_and_keeps_the_targets_title(project, three):
    capacity, odd, timeout = three
    merge(odd, capacity)
    store_night(project, 1, failed("TestB", ODD))
    rebuild(project)

    assert column(project, "signature") == [capacity.pk, capacity.pk, timeout.pk, capacity.pk]
    assert (odd.current().title, odd.current().failure_count) == (capacity.title, 3)


def test_undoing_a_later_merge_brings_back_the_earlier_one(project, three):
    first, second, third = three
    merge(first, second)
    later = merge(second, third)
    assert set(column(project, "signature")) == {third.pk}
    assert set(project.signatures.values_list("merged_into", flat=True)) == {None, third.pk}

    undo(later)
    assert column(project, "signature") == [second.pk, second.pk, third.pk]


def test_merges_cannot_go_round_in_a_circle(three):
    merge(three[0], three[1])
    with pytest.raises(BadInput):
        merge(three[1], three[0])


def test_a_merged_signatures_correction_stays_with_its_own_failures_until_the_whole_is_corrected(
    project, three
):
    capacity, odd, _ = three
    teach(project, "crash:oom", signature=odd)
    merge(odd, capacity)
    assert categories(project) == ["capacity", "crash", "timeout"]
    teach(project, "build:compile", signature=odd)
    assert categories(project) == ["build", "build", "timeout"]


def test_a_split_by_suite_also_takes_suites_that_fail_later(project, whole):
    split(whole, "suite")
    store_night(project, 1, failed("TestE", GENERIC, "dns"))

    assert column(project, "signature__part_name") == ["sql", "sql", "tpu", "tpu", "dns"]
    assert whole.current().failure_count == 0
    assert whole.parts.get(part_name="dns").title == f"{whole.title} (in dns)"


def test_a_split_by_resource_leaves_failures_that_name_none(project, whole):
    split(whole, "resource")
    assert column(project, "signature__part_name") == ["google_sql_user", *["google_compute_network"] * 2, ""]


def test_a_part_can_be_split_the_other_way_but_not_the_same_way(project, whole):
    first = split(whole, "suite")
    rebuild(project)
    sql = whole.parts.get(part_name="sql")
    for signature, by in [(whole, "resource"), (sql, "suite"), (sql, "colour")]:
        with pytest.raises(BadInput):
            split(signature, by)

    split(sql, "resource")
    assert column(project, "signature__part_name") == [
        "google_sql_user",
        "google_compute_network",
        "tpu",
        "tpu",
    ]
    undo(first)
    assert set(column(project, "signature")) == {whole.pk}


def test_undoing_a_split_and_making_it_again_keeps_the_parts_and_their_corrections(project, whole):
    teach(project, "crash:oom", signature=whole)
    made = split(whole, "suite")
    parts = column(project, "signature")
    teach(project, "build:compile", signature=whole.parts.get(part_name="tpu"))
    assert categories(project) == ["crash", "crash", "build", "build"]

    undo(made)
    assert set(column(project, "signature")) == {whole.pk}
    assert {part.merged_into for part in whole.parts.all()} == {whole}
    assert categories(project) == ["crash", "crash", "build", "build"]

    split(whole, "suite")
    assert column(project, "signature") == parts


def test_a_part_can_be_merged_elsewhere_and_still_follows_a_correction_of_the_whole(project, whole):
    store_night(project, 1, failed("TestE", CAPACITY))
    capacity = signature_of(project, CAPACITY)
    split(whole, "suite")
    rebuild(project)

    merge(whole.parts.get(part_name="tpu"), capacity)
    assert column(project, "signature")[2:] == [capacity.pk] * 3
    teach(project, "crash:oom", signature=whole)
    assert categories(project) == [*["crash"] * 4, "capacity"]


def test_merging_a_split_signature_takes_its_parts_along(project, whole):
    store_night(project, 1, failed("TestE", CAPACITY))
    split(whole, "suite")
    parts = column(project, "signature")

    made = merge(whole, signature_of(project, CAPACITY))
    assert set(column(project, "signature")) == {parts[-1]}
    undo(made)
    assert column(project, "signature") == parts


def test_a_split_hands_down_the_snooze_and_assignee_and_undoing_it_restores_them(project, whole, admin_user):
    project.refresh_from_db()
    snooze(project, [whole], 0, admin_user)
    assign([whole], admin_user, admin_user)
    level = decisions_of(project, [whole.pk])[whole.pk].snooze.failures_a_night

    made = split(whole, "suite")
    derive(project)

    of_parts = decisions_of(project, [part.pk for part in whole.parts.all()]).values()
    assert [(each.snooze.failures_a_night, each.assignment.user) for each in of_parts] == [
        (level / 2, admin_user)
    ] * 2
    undo(made)
    assert decisions_of(project, [whole.pk])[whole.pk].snooze.failures_a_night == level > 0


def test_failures_merged_into_a_corrected_signature_keep_their_category_until_its_next_correction(
    project, three
):
    capacity, _, timeout = three
    teach(project, "crash:oom", signature=capacity)
    merge(timeout, capacity)
    store_night(project, 1, failed("TestC", TIMEOUT))
    rebuild(project)
    assert categories(project) == ["crash", "unknown", "timeout", "timeout"]

    teach(project, "build:compile", signature=capacity)
    assert categories(project) == ["build", "unknown", "build", "build"]


def test_undoing_the_correction_of_a_split_signature_restores_its_own_category(project, whole):
    split(whole, "suite")
    derive(project)
    undo(teach(project, "crash:oom", signature=whole))
    derive(project)
    assert {each.category for each in (whole.current(), *whole.parts.all())} == {"service_error"}


def test_undoing_a_merge_gives_back_the_snooze_and_assignee_that_each_had(project, three, admin_user, member):
    capacity, odd, _ = three
    other = member(Role.MAINTAINER)
    snooze(project, [odd], 0, admin_user)
    assign([odd], admin_user, admin_user)
    made = merge(odd, capacity)
    snooze(project, [capacity], 7, other)
    assign([capacity], other, other)
    undo(made)

    decided = decisions_of(project, [odd.pk, capacity.pk])
    found = [(decided[pk].snooze.created_by, decided[pk].assignment.user) for pk in (odd.pk, capacity.pk)]
    assert found == [(admin_user, admin_user), (other, other)]
