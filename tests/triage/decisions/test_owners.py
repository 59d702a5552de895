import pytest
from django.contrib.auth.models import AnonymousUser

from tests.histories import FIRST_NIGHT, at, store
from tests.triage.inbox.reading import store_suites
from triage.decisions.owners import Ownership, count_covered, owned_by, owners_of
from triage.models import Role, Test
from triage.models.bulk import insert_with_defaults
from triage.reported import ReportedRun, ReportedRunFailure


@pytest.mark.parametrize(
    ("suite", "name", "owned"),
    [
        ("tpu", "", {"TestAccNode_basic", "TestAccNodeXbasic"}),
        ("TPU", "", {"TestAccNode_basic", "TestAccNodeXbasic"}),
        ("tp", "", set()),
        ("", "testaccnode_*", {"TestAccNode_basic"}),
        ("s*", "*[50%!]", {"test_disk[50%!]"}),
        ("", "test_dis?*", set()),
        ("tpu", "test_disk*", set()),
        ("écoles", "", {"TestGröße", "TestΟΔΟΣΑ"}),
        ("", "*GRÖSSE", {"TestGröße"}),
        ("É*", "*ΟΔΟΣ*", {"TestΟΔΟΣΑ"}),
        ("ecoles", "", set()),
    ],
)
def test_the_filter_and_the_list_of_owners_agree(project, member, suite, name, owned):
    tpu, sql = ["TestAccNode_basic", "TestAccNodeXbasic"], ["test_disk[50%!]", "test_disk5"]
    store_suites(project, {"tpu": dict.fromkeys(tpu, "."), "sql": dict.fromkeys(sql, ".")})
    store_suites(project, {"Écoles": {"TestGröße": ".", "TestΟΔΟΣΑ": "."}})
    user = member(Role.MAINTAINER)
    owner = project.owners.create(user=user, suite=suite, name=name)
    assert count_covered(project, [owner]) == [(owner, len(owned))]
    assert {each.test.name for each in project.series.filter(test__in=owned_by(project, user))} == owned
    owners = owners_of(project, project.tests.all())
    assert {test.name for test in project.tests.all() if owners[test.pk] == [user]} == owned


def test_a_visitor_owns_nothing(project, member):
    store_suites(project, {"tpu": {"TestA": "."}})
    project.owners.create(user=member(Role.MAINTAINER), suite="*")
    assert not owned_by(project, AnonymousUser())


@pytest.mark.parametrize(
    ("suite", "name", "owned"),
    [
        ("éCOLES", "", {"TestA", "TestB", None}),
        ("é*", "*", {"TestA", "TestB", None}),
        ("é*", "Test*", {"TestA", "TestB"}),
        ("", "*b", {"TestB"}),
        ("tpu", "", set()),
    ],
)
def test_a_failure_of_the_run_belongs_to_those_who_own_its_whole_suite(project, member, suite, name, owned):
    store_suites(project, {"Écoles": {"TestA": "C", "TestB": "D"}})
    broken = ReportedRunFailure("Écoles", "undefined: client")
    store(project, ReportedRun(id="broken", started_at=at(FIRST_NIGHT), failures=[broken]))
    user = member(Role.MAINTAINER)
    project.owners.create(user=user, suite=suite, name=name)
    ownership = Ownership(project, user.pk)
    kept = project.failures.filter(ownership.failure_filter)
    assert set(kept.values_list("test__name", flat=True)) == owned
    assert {each for each in project.failures.all() if ownership.includes(each.test_id, each.suite)} == set(
        kept
    )


def test_owning_more_tests_than_a_statement_has_parameters_takes_no_more_queries(
    project, member, django_assert_num_queries
):
    rows = [(project.pk, str(number), "tpu", f"Test{number}") for number in range(70_000)]
    insert_with_defaults(Test, ["project_id", "key", "suite", "name"], rows)
    user = member(Role.MAINTAINER)
    for name in ("Test*", "*1", "*2"):
        project.owners.create(user=user, name=name)
    with django_assert_num_queries(3):
        assert owned_by(project, user).count() == len(rows)
