"""Teams are imported and edited, and then every page follows them."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.histories import FIRST_NIGHT, MESSAGES, at, store, store_history
from triage.decisions.signatures import assign
from triage.decisions.teams.plans import TeamPlan, save_plans
from triage.figures.weeks import Week
from triage.models import Assignment, Invitation, Role
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.reports.rendering import build_report

CSV = """team,suite,test,members,label,category
data,emr,,maria,service/emr,
data,ecs,TestA*,,,
cloud,,,,,quota
"""
IMPORTED = {
    "cloud": ([], [], "", ["quota"]),
    "data": (["TestA* in ecs", "emr"], ["maria"], "service/emr", []),
}


@pytest.fixture(autouse=True)
def maria(project, member):
    for suite, marks in (("emr", "..T"), ("ecs", "..C"), ("tpu", "..D")):
        store_history(project, {"TestA": marks, "TestB": "..."}, suite=suite)
    return member(Role.MAINTAINER, "maria")


def teams(project):
    return {
        team.name: (
            [each.short for each in team.patterns.all()],
            list(map(str, team.members.all())),
            team.label,
            team.categories,
        )
        for team in project.teams.all()
    }


def imported(project, client, content):
    """Through the preview, as a browser would."""
    file = SimpleUploadedFile("teams", content if isinstance(content, bytes) else content.encode())
    before = teams(project)
    preview = client.post(project.url("import_teams"), {"file": file})
    assert teams(project) == before
    if not preview.context["form"].errors:
        client.post(
            project.url("import_teams"), {"text": preview.context["form"].text_read, "confirmed": "yes"}
        )
    return preview.text


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n").replace(",", ";"),
        "Our teams\n\n"
        + CSV.replace(",", "\t").replace("team", "Team").replace("maria", "@Maria")
        + "\t\t\n",
        CSV.replace("quota", "Capacity: quota")
        .replace("maria", "maria@example.com")
        .replace("\ndata,ecs", "\nDATA,ecs"),
    ],
)
def test_a_csv_gives_the_same_teams_however_it_is_saved_and_however_often(project, admin_client, content):
    for _ in range(2):
        imported(project, admin_client, content)
        assert teams(project) == IMPORTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CSV.replace("quota", "money"), "line 4: “money” is not a category"),
        (CSV + ",tpu,,,,", "line 5: A team&#x27;s name needs"),
        (CSV + "data,,,,other,", "two labels"),
        (CSV + "data,,,maria,sam,a,b", "more cells than the header"),
        (CSV.encode("utf-16"), "not UTF-8"),
        ("just words", "neither a CODEOWNERS file nor"),
        ("x" * 1_000_001, "at most 1 MB"),
    ],
    ids=range(7),
)
def test_a_bad_file_names_its_cause_and_saves_nothing(project, admin_client, content, cause):
    assert cause in imported(project, admin_client, content)
    assert teams(project) == {}


def test_codeowners_paths_become_suites_and_the_last_rule_wins(project, admin_client):
    store_history(project, {"test_tls": "."}, suite="tests.integration.test_tls")
    store_history(project, {"101-aks": ".", "101-vm": "."}, suite="quickstart")
    page = imported(
        project,
        admin_client,
        """# Owners
        *                        @acme/core
        /internal/service/e*/    @acme/data # both
        /internal/service/ecs/** @maria
        /website/docs/emr/       @acme/writers
        *.md                     @acme/writers
        /internal/service/gone/  @acme/data
        /quickstart/101-aks*     @acme/aks
        [Python] @acme/charms
        tests/integration/test_tls.py
        """,
    )
    assert {name: team[:2] for name, team in teams(project).items()} == {
        "aks": (["101-aks* in quickstart"], []),
        "charms": (["tests.integration.test_tls"], []),
        "core": ([], []),
        "data": (["emr"], []),
        "maria": (["ecs"], ["maria"]),
    }
    assert project.teams.get(takes_the_rest=True).name == "core"
    assert "No suite matches 3 paths" in page


def test_only_a_superuser_imports_destinations(project, client, admin_client, maria):
    content = "team,destination\ndata,DATA_HOOK"
    client.force_login(maria)
    assert "Destinations are left out" in imported(project, client, content)
    assert not project.destinations.exists()
    imported(project, admin_client, content)
    assert list(project.destinations.values_list("team__name", "url_env")) == [("data", "DATA_HOOK")]


def test_a_team_is_added_once_edited_and_removed(project, admin_client, maria):
    form = {
        "name": "data",
        "patterns": "emr\n\n ecs | TestA*\r\n",
        "members": [maria.pk],
        "label": "service/emr",
    }
    for _ in range(2):
        admin_client.post(project.url("add_team"), form)
    assert teams(project) == {"data": IMPORTED["data"]}
    pk = project.teams.get().pk
    assert "ecs | TestA*" in admin_client.get(project.url("team", pk)).text
    assert (
        "No test matches"
        in admin_client.post(project.url("team", pk), form | {"patterns": "emx"}, follow=True).text
    )
    admin_client.post(project.url("remove_team", pk), {"confirmed": "yes"})
    assert teams(project) == {}


def test_the_inbox_tests_trends_and_a_lists_report_follow_a_team(project, client, admin_client, maria):
    subtest = ReportedAttempt("emr", "TestA/one", Status.FAILED, 3600.0, MESSAGES["T"])
    parent = subtest._replace(test="TestA", inherited=True)
    store(project, ReportedRun([subtest, parent], id="late", started_at=at(FIRST_NIGHT)))
    (team,) = save_plans(project, [TeamPlan("data", [("emr", "TestA")], [maria], ["capacity"])])
    client.force_login(maria)
    for query in ({"mine": "on"}, {"team": team.pk}):
        sections = client.get(project.url("inbox", **query)).context["sections"]
        assert {row.signature.category for each in sections for row in each.rows} == {"timeout", "capacity"}
        assert client.get(project.url("tests", **query)).context["total"] == 2
    trends = client.get(project.url("trends", team=team.pk)).context
    assert (trends["rate"].count, trends["seconds_lost"], list(trends["rows"])) == ("2 of 4", 3660, ["emr"])

    form = {"address": "data@example.com", "covers": "team", "team": team.pk}
    admin_client.post(project.url("reports:add_list"), form | {"weekday": 0, "hour": 8, "time_zone": "UTC"})
    report = build_report(project.subscriptions.get().scope, Week(project.latest_night))
    assert "2 of 4" in report.text
    assert "tensorflow_version" not in report.text


def test_a_team_of_every_test_has_the_projects_trends(project, admin_client):
    (team,) = save_plans(project, [TeamPlan("all", takes_the_rest=True)])
    whole, its = (admin_client.get(project.url("trends", team=pk)).context for pk in (None, team.pk))
    for name in ("months", "lost_by_category", "split", "calm"):
        assert its[name] == whole[name]


def test_a_removed_member_owns_nothing_and_cannot_rejoin(project, admin_client, admin_user, maria):
    (team,) = save_plans(project, [TeamPlan("data", members=[maria])])
    project.owners.create(user=maria, suite="tpu")
    assign(list(project.signatures.all()), maria, admin_user)
    Invitation.objects.issue(project=project, created_by=admin_user, email="MARIA@example.com")
    project.tokens.create(name="nightly", digest="1", created_by=maria)
    page = project.url("remove_member", project.memberships.get().pk)
    assert "“nightly”" in admin_client.get(page).text
    assert [admin_client.post(page).status_code for _ in range(2)] == [302, 302]
    assert not any(
        rows.exists() for rows in (team.members, project.owners, Assignment.objects, project.invitations)
    )


@pytest.mark.parametrize(
    "content",
    [
        "# Pattern | Team\n/emr/ @acme/data\n/ecs/ @acme/data\ngo.* @acme/deps\n*.py @acme/tools\n",
        'Teams, suites, members and labels\nTeam,Suites,Labels\ndata,"emr, ecs",\n',
    ],
)
def test_titles_comments_lists_and_rules_about_files_mislead_nothing(project, admin_client, content):
    imported(project, admin_client, content)
    assert teams(project) == {"data": (["ecs", "emr"], [], "", [])}


def test_an_import_takes_over_no_destination_and_shows_what_a_team_loses(project, admin_client):
    project.destinations.create(name="data", url_env="EVERYTHING")
    imported(project, admin_client, "team,label,destination\ndata,service/emr,DATA\n")
    assert set(project.destinations.values_list("team__name", "url_env")) == {
        (None, "EVERYTHING"),
        ("data", "DATA"),
    }
    preview = admin_client.post(project.url("import_teams"), {"text": "team,label\ndata,\n"})
    assert "Loses the label service/emr" in preview.text
