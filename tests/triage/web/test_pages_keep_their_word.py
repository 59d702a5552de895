from datetime import date, timedelta

import pytest

from tests.histories import FIRST_NIGHT, MESSAGES, at, attempts, store, store_history
from triage.figures.comparison import changed_tests, steps_of
from triage.figures.result_changes import ResultChange
from triage.models import Role
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.reports.models import Report


@pytest.mark.parametrize(
    ("order", "first"), [("", "Recent"), ("worst", "Wall"), ("flakiest", "Flaky"), ("time", "Slow")]
)
def test_the_heat_maps_orders(project, admin_client, order, first):
    marks = {"Wall": "D" * 40, "Recent": "." * 36 + "TTTT", "Flaky": "C..C." * 8, "Slow": "." * 40}
    store_history(project, marks)
    store(project, ReportedRun(attempts("Slow", "T", duration=9000), id="slow", started_at=at(FIRST_NIGHT)))
    rows = admin_client.get(project.url("tests", order=order)).context["heat_map"].rows
    assert (rows[0].name, sorted(row.name for row in rows)) == (first, sorted(marks))


def test_the_download_has_a_row_for_a_listed_test_that_last_ran_years_ago(project, admin_client):
    store_history(project, {"TestOld": "C"}, first=date(2020, 1, 1))
    store_history(project, {"TestNew": "C"})
    file = admin_client.get(project.url("tests", q="Test", format="csv")).getvalue().decode()
    assert [line.split(",")[1:6] for line in file.splitlines()[1:]] == [
        ["TestNew", "default", "2023-03", "1", "1"],
        ["TestOld", "default", "2023-03", "0", "0"],
    ]


def test_compare_shows_the_worst_failure_and_knows_a_test_that_was_broken_already(project):
    store_history(project, {"TestA": "..r", "TestBroken": "D D", "TestFresh": ". D"})
    pair = FIRST_NIGHT + timedelta(1), FIRST_NIGHT + timedelta(2)
    store(project, ReportedRun(attempts("TestA", "T"), id="later", started_at=at(pair[1], 9)))
    tests, changed = dict(project.tests.values_list("name", "pk")), changed_tests(project, pair)
    assert changed[ResultChange.STILL_FAILING] == [tests["TestBroken"]]
    assert changed[ResultChange.NEWLY_FAILING] == [tests["TestA"], tests["TestFresh"]]
    assert steps_of(project, [tests["TestA"]], pair)[tests["TestA"]][0].after.failure.category == "timeout"


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("Error: the widget tf-test-81f3a2c9d7e1 went sideways for no reason", "went sideways for no reason"),
        (MESSAGES["D"].replace('"1.15.3"', '"tf-test-81f3a2c9"'), "tensorflow_version"),
    ],
)
def test_a_rule_opens_with_words_that_the_next_failure_will_have(project, admin_client, message, text):
    store(
        project,
        ReportedRun([ReportedAttempt("tpu", "TestA", Status.FAILED, 1, message)], started_at=at(FIRST_NIGHT)),
    )
    assert admin_client.get(project.signatures.get().get_absolute_url()).context["rule_text"] == text


def test_a_maintainer_is_offered_the_history_and_only_their_own_reports(project, client, member):
    store_history(project, {"TestA": "C"})
    me, other = member(Role.MAINTAINER), member(Role.VIEWER)
    for user in (me, other):
        report = Report.objects.create(
            project=project, last_night=FIRST_NIGHT, digest=user.pk, subject=f"For {user}"
        )
        project.mails.create(
            last_night=FIRST_NIGHT, address=user.email, report=report, sent_at=at(FIRST_NIGHT)
        )
    client.force_login(me)
    assert project.url("export_history") in client.get(project.url("runs")).text
    assert [each.subject for each in client.get(project.url("reports:index")).context["rows"]] == [
        "For maintainer"
    ]
