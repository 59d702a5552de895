from datetime import timedelta

import pytest

from tests.histories import at, store, store_history
from tests.triage.reports.arrangements import NIGHTS, WEEK, ending, news_of, section, steady, titles
from tests.triage.tickets.arrangements import before_night, night, signature_of
from triage.derive.night_reader import NightReader
from triage.figures.weeks import Week
from triage.reported import ReportedRun, ReportedRunFailure
from triage.reports.rendering import build_report
from triage.reports.scope import Scope
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_ticket
from triage.tickets.trackers import State

CHANGES = {
    "TestBreaks": ending("DDDDD"),
    "TestTurnsFlaky": ending("C.C..C.C."),
    "TestIsFixed": ending("T" * 15 + "......"),
    "TestLongBroken": ending("E" * 20),
}


def test_the_subject_carries_the_news(project):
    store_history(project, steady() | CHANGES)
    news = news_of(project)
    assert news.subject == "provider: 1 newly broken, 1 newly flaky, 1 fixed, failure rate 9.5% (was 8.9%)"
    assert titles(news, "Newly broken") == ["TestBreaks"]
    assert titles(news, "Newly flaky") == ["TestTurnsFlaky"]
    assert titles(news, "Fixed") == ["TestIsFixed"]


def test_a_break_at_the_end_of_one_week_is_told_once_in_the_next(project):
    store_history(project, steady(3) | {"TestBreaks": "." * 25 + "D" * 15})
    weeks = (WEEK.before.before, WEEK.before, WEEK)
    told = [news_of(project, week) for week in weeks]
    assert [titles(news, "Failing repeatedly") for news in told] == [[], ["TestBreaks"], []]
    assert section(told[1], "Failing repeatedly").items[0].detail == "Failed 8 in a row since 26 Mar · tpu"
    # Its trouble began neither in that week nor in its last five runs.
    assert not any(titles(news, "Newly broken") for news in told)


def test_an_older_week_is_as_it_was_then(project):
    store_history(project, steady() | CHANGES)
    then = news_of(project)
    store_history(project, dict.fromkeys(steady() | CHANGES, "." * 30), first=night(NIGHTS))
    assert not project.series.filter(verdict="broken").exists()
    assert (news_of(project).subject, news_of(project).tests) == (then.subject, then.tests)
    assert "as they stand today" in build_report(Scope(project), WEEK).text


def test_a_week_long_ago_is_told_without_reading_its_nights_again(project, monkeypatch):
    store_history(project, steady(2) | CHANGES)
    then = news_of(project)
    store_history(project, steady(2), first=night(NIGHTS + 400))
    project.checkpoints.all().delete()
    monkeypatch.delattr(NightReader, "read")
    assert titles(news_of(project), "Newly broken") == ["TestBreaks"]
    assert (news_of(project).subject, news_of(project).tests) == (then.subject, then.tests)


def test_variants_share_a_line_and_the_rest_are_counted(project):
    failing = {f"TestBreaks{number}": ending("D" * (3 + number % 4)) for number in range(7)}
    for variant in ("GA", "Beta"):
        store_history(project, failing, variant=variant)
    broken = section(news_of(project), "Newly broken")
    assert (broken.total, len(broken.items), broken.more) == (7, 5, 2)
    assert broken.note == "7 tests, or 14 counting each variant."
    assert "7 newly broken" in news_of(project).subject
    assert (
        "14 tests are broken and none is flaky, counting a test once for each variant."
        in build_report(Scope(project), WEEK).html
    )
    assert broken.items[0].detail == "Failed 12 of 12 since 4 Apr · Beta and GA · tpu"


def test_an_outage_is_one_item_and_breaks_no_test(project):
    store_history(project, {f"Test{number}": ending("E..") for number in range(40)})
    news = news_of(project)
    assert news.top_events == ["1 outage"]
    assert [(item.figure, item.detail) for item in section(news, "Outages").items] == [
        ("40 tests", "Fri 7 Apr · Over since 8 Apr 2023")
    ]
    assert str(news.figures.total.without_outages().rate) == "0% (0 of 240)"


def test_a_ticket_takes_its_signature_off_the_list(project):
    store_history(project, steady() | CHANGES)
    drift = signature_of(project, "D")
    assert drift.title in titles(news_of(project), "Signatures with no ticket")
    link_ticket(project, "b/1", signature=drift)
    assert drift.title not in titles(news_of(project), "Signatures with no ticket")


@pytest.mark.parametrize(
    ("after_fix", "title"), [(".....", "Fixes verified"), ("..D..", "Fixes that failed")]
)
def test_a_fix_is_told_in_the_week_that_decided_it(project, after_fix, title):
    store_history(project, steady(2) | {"TestNode": ending(after_fix, before="D")})
    ticket = link_ticket(project, "b/7", signature=signature_of(project, "D")).ticket
    set_state(ticket, State.DONE, before_night(NIGHTS - 5))
    assert titles(news_of(project), title) == ["b/7"]
    assert titles(news_of(project, WEEK.before), title) == []
    assert titles(news_of(project, suites=["emr"]), title) == []


def test_the_top_findings_are_told(project):
    store_history(project, steady() | CHANGES)
    text = build_report(Scope(project), WEEK).text
    for finding in ("us-central1-b had no capacity", "goes from 1.15.3 to 1.15.4", "still RESIZING"):
        assert finding in text


def test_a_quiet_week_is_short_and_does_not_hide_old_trouble(project):
    store_history(project, steady() | {"TestLongBroken": "E" * NIGHTS})
    report = build_report(Scope(project), WEEK)
    assert report.subject == "provider: a quiet week, failure rate 4.8% (was 4.8%)"
    assert news_of(project).sections == []
    assert "1 test is broken" in report.html


def test_a_week_with_no_data_says_so_and_when_the_latest_is_from(project):
    store_history(project, steady(2))
    report = build_report(Scope(project), Week(WEEK.last + timedelta(400)))
    assert report.subject == "provider: no test results this week (the latest are from 9 Apr 2023)"
    assert "%" not in report.text


@pytest.mark.parametrize("marks", ["", "s" * NIGHTS])
def test_a_project_in_which_nothing_ever_ran_does_not_look_healthy(project, marks):
    if marks:
        store_history(project, {"TestNode": marks})
    assert news_of(project).subject == "provider: no test results this week"


def test_a_week_of_only_failed_builds_shows_why(project):
    failure = ReportedRunFailure("tpu", "node.go:12:2: undefined: newClient\nFAIL tpu [build failed]")
    store(project, ReportedRun(id="1", started_at=at(WEEK.last), failures=[failure]))
    news = news_of(project)
    assert news.subject == "provider: no test results this week, 1 run failure"
    assert section(news, "Signatures with no ticket").items[0].category == "build"
