import pytest
from django.contrib.auth.models import AnonymousUser

from tests.triage.inbox.reading import store_suites
from triage.decisions.owners import owned_by, owners_of
from triage.models import Role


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
    ],
)
def test_the_filter_and_the_list_of_owners_agree(project, member, suite, name, owned):
    tpu, sql = ["TestAccNode_basic", "TestAccNodeXbasic"], ["test_disk[50%!]", "test_disk5"]
    store_suites(project, {"tpu": dict.fromkeys(tpu, "."), "sql": dict.fromkeys(sql, ".")})
    user = member(Role.MAINTAINER)
    project.owners.create(user=user, suite=suite, name=name)
    assert {each.test.name for each in project.series.filter(test__in=owned_by(project, user))} == owned
    owners = owners_of(project, project.tests.all())
    assert {test.name for test in project.tests.all() if owners[test.pk] == [user]} == owned


def test_a_visitor_owns_nothing(project, member):
    store_suites(project, {"tpu": {"TestA": "."}})
    project.owners.create(user=member(Role.MAINTAINER), suite="*")
    assert not owned_by(project, AnonymousUser())
