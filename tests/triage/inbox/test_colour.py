import pytest

from tests.histories import MESSAGES, store_history
from tests.triage.reports.arrangements import NIGHTS, WEEK, ending, steady
from triage.decisions.signatures import snooze
from triage.inbox.overview import read_inbox
from triage.models import Role
from triage.reports.rendering import build_report
from triage.reports.scope import Scope


@pytest.fixture(autouse=True)
def runners_limit(monkeypatch):
    monkeypatch.setitem(MESSAGES, "L", "panic: test timed out after 2h0m0s")


def colour(project):
    return read_inbox(project).colour.colour


@pytest.mark.parametrize(
    ("marks", "expected", "reason"),
    [
        ([ending(".")], "green", "Nothing in this night is new or worse."),
        (["D" * NIGHTS], "green", "Nothing in this night is new or worse."),
        ([ending("D")], "red", "1 new or worse problem is the code's."),
        ([ending("F")], "red", "1 new or worse problem is the code's."),
        ([ending("L")], "red", "1 new or worse problem is the code's."),
        ([ending("C"), ending("T")], "yellow", "2 new or worse problems are the environment's."),
        (
            [ending("C"), ending("D")],
            "red",
            "1 new or worse problem is the code's, and 1 is the environment's.",
        ),
    ],
)
def test_the_colour_goes_by_whose_fault_the_news_is(project, marks, expected, reason):
    store_history(project, steady() | {f"Test{number}": each for number, each in enumerate(marks)})
    night = read_inbox(project).colour
    assert (night.colour, night.reason) == (expected, reason)


def test_an_outage_that_goes_on_is_not_called_new(project):
    store_history(project, {f"Test{number}": ending("DDD") for number in range(30)})
    assert read_inbox(project).colour.reason == "1 open problem is the code's."


def test_a_row_that_still_waits_does_not_colour_a_night_on_which_it_passed(project):
    store_history(project, steady() | {"TestAccNode": ending("DD.")})
    assert (len(read_inbox(project).to_decide), colour(project)) == (1, "green")


@pytest.mark.parametrize(("last", "expected"), [(".", "yellow"), ("D", "red")])
def test_an_incomplete_night_is_never_green(project, last, expected):
    store_history(project, steady(nights=NIGHTS - 1), suite="emr")
    store_history(project, steady() | {"TestAccNode": ending(last)})
    assert colour(project) == expected
    assert "Results are missing for emr." in read_inbox(project).colour.reason


def test_a_night_of_skips_is_yellow_and_no_night_has_no_colour(project):
    assert read_inbox(project).colour is None
    store_history(project, {"TestAccNode": ending("s")})
    assert colour(project) == "yellow"


def test_a_decision_clears_the_night_and_the_reason_says_so(project):
    store_history(project, steady() | {"TestAccNode": ending("D")})
    snooze(project, list(project.signatures.all()), 0, None)
    night = read_inbox(project).colour
    assert (night.colour, "apart from what is ticketed or snoozed" in night.reason) == ("green", True)


@pytest.mark.parametrize(
    ("mark", "ticked", "expected"),
    [
        ("C", [], "red"),
        ("D", ["plan_drift"], "yellow"),
        ("L", ["timeout"], "red"),
        ("L", ["test_timeout"], "yellow"),
        ("T", ["test_timeout"], "red"),
    ],
)
def test_the_page_the_mail_and_the_api_follow_the_setting(client, project, member, mark, ticked, expected):
    store_history(project, steady() | {"TestAccNode": ending(mark)})
    client.force_login(member(Role.ADMIN))
    client.post("/p/provider/settings/faults/", {"environment_faults": ticked})
    project.refresh_from_db()

    is_the_codes = expected == "red"
    answer, report = client.get("/api/v1/projects/provider/inbox").json(), build_report(Scope(project), WEEK)
    assert answer["colour"] == expected
    assert f">{expected.capitalize()}</span>" in client.get(project.url("inbox")).text
    assert all(f"Sun 9 Apr, is {expected}." in each for each in (report.html, report.text))
    assert f"{is_the_codes:d} the code's, {not is_the_codes:d} the environment's" in report.text
    assert project.failures.filter(project.faults_of_the_code).exists() == is_the_codes


def test_a_mail_for_some_suites_has_their_colour_and_an_old_weeks_has_none(project):
    store_history(project, steady(), suite="emr")
    store_history(project, steady(nights=NIGHTS - 1), suite="ecs")
    store_history(project, {"TestAccNode": ending("D")})
    for suite, expected in {"emr": "green", "ecs": "yellow", "tpu": "red"}.items():
        assert f"is {expected}." in build_report(Scope(project, [suite]), WEEK).text
    assert "The latest night" not in build_report(Scope(project), WEEK.before).text
