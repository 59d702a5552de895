import pytest

from tests.histories import FIRST_NIGHT, at, store
from tests.triage.inbox.reading import store_suites
from triage.decisions.owners import Ownership, Teams, owned_by, owners_of
from triage.decisions.teams.plans import MOST_PATTERNS
from triage.decisions.teams.spreadsheet import header_of, read_spreadsheet
from triage.lib.errors import BadInput
from triage.models import Role
from triage.reported import ReportedRun, ReportedRunFailure


def add_team(project, name, *patterns, **fields):
    team = project.teams.create(name=name, **fields)
    for suite, test in patterns:
        team.patterns.create(suite=suite, name=test)
    return team


@pytest.fixture
def teams(project):
    store_suites(project, {"tpu": {"TestNode": "C", "TestDisk": "D"}, "sql": {"TestUser": "D"}})
    broken = ReportedRunFailure("tpu", "undefined: client")
    store(project, ReportedRun(id="broken", started_at=at(FIRST_NIGHT), failures=[broken]))
    return [
        add_team(project, "TPU", ("tpu", "")),
        add_team(project, "Disks", ("", "*disk")),
        add_team(project, "Zones", categories=["capacity"]),
        add_team(project, "Stock", categories=["stockout"]),
        add_team(project, "Quota", categories=["quota"]),
        add_team(project, "Core", takes_the_rest=True),
    ]


def test_a_failure_belongs_to_its_tests_teams_and_to_those_that_take_its_kind(project, teams):
    every = Teams(project)
    found = {
        each: [team.name for team in every.of(each.test_id, each.suite, each.category, each.cause)]
        for each in project.failures.all()
    }
    assert {each.test and each.test.name: names for each, names in found.items()} == {
        "TestNode": ["Stock", "Zones", "TPU"],
        "TestDisk": ["Disks", "TPU"],
        "TestUser": ["Core"],
        None: ["TPU"],
    }
    for team in teams:
        kept = project.failures.filter(Ownership(project, team=team).failure_filter)
        assert set(kept) == {each for each, names in found.items() if team.name in names}
    assert every.of_failures(project.failures.all())[0].name == "TPU"


def test_a_member_owns_their_own_tests_and_their_teams(project, teams, member):
    user = member(Role.MAINTAINER)
    project.owners.create(user=user, suite="sql")
    user.teams.set(teams[1:3])
    assert {test.name for test in owned_by(project, user)} == {"TestUser", "TestDisk"}
    share = Ownership(project, user.pk)
    assert project.failures.filter(share.failures_of_tests).count() == 2
    assert project.failures.filter(share.failure_filter).count() == 3


@pytest.mark.parametrize(
    ("pattern", "owned"),
    [
        ("TestVpc", {"TestVpc", "TestVpc/a", "TestVpc/a/b"}),
        ("testvpc/A", {"TestVpc/a", "TestVpc/a/b"}),
        ("*a", {"TestVpc/a", "TestVpc/a/b"}),
        ("reads", set()),
    ],
)
def test_owning_a_go_test_means_owning_its_subtests(project, member, pattern, owned):
    names = ["TestVpc", "TestVpc/a", "TestVpc/a/b", "TestVpcs/c", "test_path[a/b]", "reads/writes"]
    store_suites(project, {"net": dict.fromkeys(names, ".")})
    user, team = member(Role.MAINTAINER), add_team(project, "Net", ("", pattern))
    project.owners.create(user=user, name=pattern)
    tests = project.tests.all()
    assert {test.name for test in owned_by(project, user)} == owned
    assert {test.name for test in tests if owners_of(project, tests)[test.pk]} == owned
    assert {test.name for test in Ownership(project, team=team).tests} == owned


def test_a_file_may_have_as_many_rows_as_its_refusal_says(project):
    text = "team,suite\n" + "storage,disks\n" * MOST_PATTERNS
    assert len(read_spreadsheet(project, text, header_of(text)).teams["storage"].patterns) == 20_000
    with pytest.raises(BadInput, match="line 20002: A file may have at most 20,000 rows"):
        read_spreadsheet(project, f"{text}storage,nodes\n", header_of(text))
