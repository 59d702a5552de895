import pytest

from tests.histories import store_history
from tests.triage.inbox.reading import night, only_row
from triage.decisions.owners import owned_by, owners_of
from triage.decisions.renames import merge_candidates, merge_tests, unmerge_test
from triage.derive import derive
from triage.lib.errors import BadInput
from triage.models import Role, SeriesMonth
from triage.tickets.linking import link_ticket


def merge(project, one, other):
    merged = merge_tests(project, project.tests.get(name=one), project.tests.get(name=other))
    derive(project)
    return merged


def unmerge(project, name):
    unmerge_test(project, project.tests.get(name=name))
    derive(project)


def figures(project):
    months = SeriesMonth.objects.filter(project=project)
    return sorted(
        months.values_list("series__test__name", "runs", "failures", "series__verdict", "series__since")
    )


@pytest.fixture
def renamed(project):
    store_history(project, {"TestOld": "......CCCC", "TestNew": " " * 10 + "CCC"})


@pytest.mark.parametrize("names", [("TestOld", "TestNew"), ("TestNew", "TestOld")])
def test_the_name_that_ran_last_gets_the_whole_history(project, renamed, names):
    merge(project, *names)
    assert figures(project) == [("TestNew", 13, 7, "broken", night(6))]
    assert [test.name for test in only_row(project).tests] == ["TestNew"]


def test_undoing_restores_both_histories(project, renamed):
    before = figures(project)
    merge(project, "TestOld", "TestNew")
    unmerge(project, "TestOld")
    assert figures(project) == before


def test_a_late_result_under_the_former_name_counts_for_the_new_one(project, renamed):
    merge(project, "TestOld", "TestNew")
    store_history(project, {"TestOld": "C"}, first=night(13))
    assert figures(project) == [("TestNew", 14, 8, "broken", night(6))]


def test_a_test_renamed_twice_can_be_parted_one_name_at_a_time(project, renamed):
    store_history(project, {"TestNewest": "CC"}, first=night(13))
    merge(project, "TestOld", "TestNew")
    merge(project, "TestNew", "TestNewest")
    assert [row[:3] for row in figures(project)] == [("TestNewest", 15, 9)]
    unmerge(project, "TestOld")
    assert [row[:3] for row in figures(project)] == [("TestNewest", 5, 5), ("TestOld", 10, 4)]


def test_links_and_owners_follow(project, renamed, member):
    user = member(Role.MAINTAINER)
    project.owners.create(user=user, name="TestOld")
    link_ticket(project, "b/1", test=project.tests.get(name="TestOld"))
    _, kept = merge(project, "TestOld", "TestNew")
    assert only_row(project).ticket_status.ticketed
    assert (list(owned_by(project, user)), owners_of(project, [kept])) == ([kept], {kept.pk: [user]})


def test_subtests_go_along_and_come_back(project):
    store_history(project, {"TestOld": "..", "TestOld/a": "..", "TestNew": "  .", "TestNew/a": "  ."})
    merge(project, "TestOld", "TestNew")
    assert [row[:2] for row in figures(project)] == [("TestNew", 3), ("TestNew/a", 3)]
    unmerge(project, "TestOld")
    assert len(figures(project)) == 4


@pytest.mark.parametrize("other", ["TestA", "TestA/sub"])
def test_a_test_cannot_join_itself_or_its_subtest(project, other):
    store_history(project, {"TestA": ".", "TestA/sub": "."})
    with pytest.raises(BadInput):
        merge(project, "TestA", other)


def test_namesakes_and_like_names_are_offered(project):
    store_history(project, {"TestAccDisk_basic": ".", "TestAccDisks_basic": ".", "TestUnrelated": "."})
    store_history(project, {"TestAccDisk_basic": "."}, suite="moved")
    offered = merge_candidates(project.tests.get(suite="tpu", name="TestAccDisk_basic"), "")
    assert [(each.suite, each.name) for each in offered] == [
        ("moved", "TestAccDisk_basic"),
        ("tpu", "TestAccDisks_basic"),
    ]


def test_undoing_the_second_of_two_merges_takes_the_first_test_along(project, renamed):
    store_history(project, {"TestNewest": "CC"}, first=night(13))
    merge(project, "TestOld", "TestNew")
    before = figures(project)
    merge(project, "TestNew", "TestNewest")
    unmerge(project, "TestNew")
    assert figures(project) == before
    assert project.tests.get(name="TestOld").merged_into.name == "TestNew"
