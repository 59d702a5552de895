from datetime import date, timedelta
from itertools import permutations

import pytest
from django.conf import settings

from tests.histories import FIRST_NIGHT, at, store, store_history
from tests.triage.reports.arrangements import NIGHTS, WEEK, ending, news_of, section, steady, titles
from tests.triage.tickets.arrangements import before_night, signature_of
from triage.figures.weeks import Week
from triage.inbox.overview import read_inbox
from triage.models import Role
from triage.reported import ReportedAttempt, ReportedRun, Status
from triage.reports.content import chart
from triage.reports.rendering import build_report
from triage.reports.scope import Scope
from triage.tickets.fixes import set_state
from triage.tickets.linking import link_ticket
from triage.tickets.trackers import State


def store_weekly(project, marks, **options):
    """Gives the latest week."""
    store_history(project, marks, days_apart=7, **options)
    return Week(project.latest_night)


def many(marks, count=30):
    return {f"TestMany{number}": marks for number in range(count)}


def test_lists_subject_and_links_hold_only_what_is_new(project, admin_client):
    endings = {
        "TestBreaks": "DDD",
        "TestBegins": "C",
        "TestPassedSince": "CC......",
        "TestSettlesLate": "D.DD.DD" + "D" * 12,
        "TestComesBack": "DDDD" + "s" * 8 + "D",
    }
    week = store_weekly(project, steady(3) | {name: ending(marks) for name, marks in endings.items()})
    news = news_of(project, week)
    assert news.top_events == ["1 newly broken"]
    lists = {"Newly broken": "TestBreaks", "Just began to fail": "TestBegins"}
    # The link still lists them once they pass again.
    store_weekly(project, dict.fromkeys(endings, "." * 4), first=week.after.last)
    for title, name in lists.items():
        assert titles(news, title) == [name]
        page = admin_client.get(section(news, title).url.removeprefix(settings.TRIAGE_URL))
        assert page.context["rows"].paginator.count == 1
        assert [each for each in endings if each in page.text.replace("<wbr>", "")] == [name]


def test_a_break_says_how_it_fails_and_what_changed(project):
    store_history(project, steady(2) | {"TestBreaks": ending("DDD")})
    assert section(news_of(project), "Newly broken").items[0].notes == [
        signature_of(project, "D").title,
        "When it broke, commit went from c230406 to c230407.",
    ]


def test_a_date_in_another_year_has_its_year(project):
    week = store_weekly(project, {"TestBreaks": "......DDD"}, first=date(2022, 11, 12))
    assert (
        section(news_of(project, week), "Newly broken")
        .items[0]
        .detail.startswith("Failed 3 of 3 since 24 Dec 2022")
    )


@pytest.mark.parametrize(
    ("marks", "headline"),
    [
        ("C", "a quiet week"),
        ("CC", "1 began to fail"),
        ("C" * 5, "1 failing repeatedly"),
        ("C" * 6, "a quiet week"),
        ("C..C..C..C..C..C..C..CC", "1 failing repeatedly"),
        ("C..C..C..C..C..C..C..CC.", "a quiet week"),
    ],
)
def test_no_week_is_quiet_while_a_test_with_no_ticket_newly_fails_twice_running(project, marks, headline):
    week = store_weekly(project, {"TestNode": "." * 8 + marks})
    assert news_of(project, week).headline == headline
    assert ("TestNode" in build_report(Scope(project), week).text) == (headline != "a quiet week")
    link_ticket(project, "b/1", signature=signature_of(project, "C"))
    assert news_of(project, week).is_quiet


@pytest.mark.parametrize("state", [State.DUPLICATE, State.NOT_PLANNED])
def test_a_ticket_that_was_closed_unfixed_covers_nothing(project, state):
    store_history(project, steady(2) | {"TestNode": ending("CC")})
    capacity = signature_of(project, "C")
    ticket = link_ticket(project, "b/1", signature=capacity).ticket
    assert news_of(project).is_quiet
    set_state(ticket, state, before_night(NIGHTS - 1))
    assert titles(news_of(project), "Signatures with no ticket") == [capacity.title]


def test_an_old_break_is_news_again_while_its_only_ticket_is_closed_unfixed(project):
    store_history(project, steady(2) | {"TestNode": "C" * NIGHTS})
    test = project.tests.get(name="TestNode")
    set_state(link_ticket(project, "b/1", test=test).ticket, State.NOT_PLANNED, before_night(NIGHTS - 3))
    assert news_of(project, WEEK.before).is_quiet
    news = news_of(project)
    assert news.headline == "1 ticket closed but still failing"
    [item] = section(news, "Closed, but still failing").items
    assert (item.title, item.detail) == ("b/1", "Closed as not planned · 3 later failures this week")
    link_ticket(project, "b/2", test=test)
    assert news_of(project).is_quiet


def test_tests_that_broke_together_are_told_in_that_week_whatever_their_signature(project):
    store_weekly(project, steady(60) | {"TestOld": "D" * NIGHTS})
    broke = many(ending("DD"), 4) | {"TestPassedSince": ending("D.")}
    last = store_weekly(project, broke | steady(5), suite="emr")
    link_ticket(project, "b/1", signature=signature_of(project, "D"))
    news = news_of(project, last.before)
    assert news.top_events[0] == "1 group broke together"
    [item] = section(news, "Broke together").items
    assert (item.title, item.detail) == ("5 tests in emr broke together", "On Wed 22 Nov")
    assert item.notes == [
        "TestMany0, TestMany1 and 3 more",
        signature_of(project, "D").title,
        "When they broke, commit went from c231115 to c231122.",
    ]
    assert titles(news_of(project, last.before, suites=["emr"]), "Broke together") == [item.title]
    assert titles(news_of(project, last.before, suites=["tpu"]), "Broke together") == []
    assert titles(news_of(project, last), "Broke together") == []


def test_a_group_says_how_many_still_fail_and_an_owner_sees_their_own(project, member):
    owner = member(Role.MAINTAINER)
    store_history(project, steady(30) | many(ending("DD"), 4) | {"TestPassedSince": ending("D.")})
    assert section(news_of(project), "Broke together").items[0].detail == "On Sat 8 Apr · 4 still fail"
    project.owners.create(user=owner, name="TestPassedSince")
    [item] = section(news_of(project, owner=owner), "Broke together").items
    assert item.title == "1 test in tpu broke together with others"
    assert item.detail == "On Sat 8 Apr · None still fails"


def test_an_outage_with_no_common_error_is_not_named_for_one_of_them(project):
    store_history(project, steady(40, NIGHTS - 1))
    failures = [
        ReportedAttempt("tpu", name, Status.FAILED, 1, f"Error: {word} is not as it should be")
        for name, word in zip(steady(40), map("".join, permutations("abcde")), strict=False)
    ]
    store(project, ReportedRun(id="last", started_at=at(WEEK.last), attempts=failures))
    assert titles(news_of(project), "Outages") == ["Nearly all tests failed at once, with no common error"]


def test_an_outage_that_began_earlier_says_so_and_its_survivors_give_no_rate(project):
    others = {"TestOld": "D" * 12, "TestGetsThrough": "." * 12}
    last = store_weekly(project, many("." * 5 + "E" * 6 + ".") | others)
    news = news_of(project, last.before)
    assert news.top_events == ["1 outage still going on"]
    [item] = section(news, "Outages").items
    assert (item.figure, item.detail) == ("30 tests this week", "Since Wed 5 Apr, 6 weeks so far · Going on")
    assert item.notes == ["When it began, commit went from c230329 to c230405."]
    report = build_report(Scope(project), last.before)
    for body in (report.text, report.html):
        assert "ostly an outage, before which it was usually 3.1% (4 of 128)" in body
        assert "without outages" not in body

    news = news_of(project, last)
    assert news.top_events == ["1 outage ended"]
    [item] = section(news, "Outages").items
    assert item.detail == "Wed 5 Apr to Wed 10 May, 6 weeks · Over since 17 May 2023"
    assert item.notes[-1] == "When it ended, commit went from c230510 to c230517."
    assert news_of(project, last, suites=["emr"]).sections == []


def test_a_small_outage_leaves_a_rate_without_it(project):
    store_history(project, many(ending("E..")))
    assert "0% (0 of 180) without outages" in build_report(Scope(project), WEEK).text


def test_a_break_that_never_ended_is_never_a_past_outage(project):
    last = store_weekly(project, many("." * 5 + "E" * 20) | steady(40, 25))
    lapsed = Week(project.events.get(kind="outage_ended").known_on)
    assert lapsed.last < last.last
    before, then = news_of(project, lapsed.before), news_of(project, lapsed)
    assert section(before, "Outages").items[0].detail.endswith("weeks so far · Going on")
    assert section(then, "Outages").items[0].detail == (
        "Since Wed 5 Apr · Became a lasting break: 30 of its 30 tests still fail that way"
    )
    assert then.top_events == ["1 outage became a lasting break"]
    assert news_of(project, lapsed.after).is_quiet


def test_a_weekly_suite_sees_its_last_weeks_and_hears_of_no_nights(project):
    store_weekly(project, {"TestGroup": "." * 10}, suite="emr")
    store_weekly(project, {"TestGroup": "." * 10, "TestOther": "." * 10}, suite="ecs")
    store_weekly(project, {"TestGroup": " " * 11 + "."}, suite="emr")
    week = store_weekly(project, {"TestNode": "......CC.. C"})
    news = news_of(project, week)
    [bars] = chart.columns(news)
    assert [(bar.name, bar.rate.failures, bar.rate.runs) for bar in bars[-4:]] == [
        ("26 Apr", 0, 4),
        ("3 May", 0, 4),
        ("10 May", 0, 0),
        ("17 May", 1, 2),
    ]
    assert (len(bars), news.before_name, news.caveats) == (8, "The week to 3 May", ["some results missing"])
    for each in (week, week.before):
        report = build_report(Scope(project), each)
        words = [word for word in f"{report.subject} {report.text}".split() if "://" not in word]
        assert not [word for word in words if "night" in word.lower()]


def test_a_weekly_suite_in_a_nightly_project_sees_weeks_in_its_own_report(project):
    store_history(project, steady(1))
    store_weekly(project, {"TestGroup": "." * 6}, suite="emr")
    assert [len(bars) for bars in chart.columns(news_of(project))] == [7, 7]
    assert [len(bars) for bars in chart.columns(news_of(project, suites=["emr"]))] == [6]


@pytest.mark.parametrize("days", [["Mo", "Tu", "We", "Th", "Fr"], ["Mo", "We", "Fr"], ["Tu", "Sa"]])
def test_a_suite_that_runs_on_some_weekdays_sees_only_those(project, days):
    nights = [FIRST_NIGHT + timedelta(number) for number in range(NIGHTS)]
    store_history(project, {"TestNode": "".join("." if f"{each:%a}"[:2] in days else " " for each in nights)})
    news = news_of(project)
    assert [[bar.tick for bar in bars] for bars in chart.columns(news)] == [days, days]
    assert news.is_quiet


def test_the_links_of_repeats_and_groups_open_just_those_tests(project, admin_client):
    flaky = {
        "TestRepeats": ending("C..C..C..C..C..C..C..CC"),
        "TestOld": "C" * NIGHTS,
        "TestBegins": ending("CC"),
    }
    store_history(project, steady(60) | flaky)
    later = {f"TestLater{number}": ending("T") for number in range(5)}
    store_history(project, steady(5) | many(ending("DDDDD"), 6) | later, suite="emr")
    news = news_of(project)
    together = section(news, "Broke together")

    def opened(url):
        page = admin_client.get(url.removeprefix(settings.TRIAGE_URL)).text.replace("<wbr>", "")
        return {test.name for test in project.tests.all() if f">{test.name}<" in page}

    assert opened(section(news, "Failing repeatedly").url) == {"TestRepeats"}
    assert [opened(item.url) for item in together.items] == [set(many("", 6)), set(later)]
    assert opened(together.url) == {*many("", 6), *later}


@pytest.mark.parametrize("marks", ["C.CC", "C" * 7, "C" * 8, "C" * 9, "CC.", "C" + "s" * 20 + "C", "rr"])
def test_the_mail_and_the_inbox_agree_on_what_has_newly_failed_twice(project, marks):
    store_history(project, {"TestNode": ending(marks), "TestOld": "C" * NIGHTS} | steady(1))
    tests = news_of(project).tests
    is_told = tests.broken or tests.repeating or tests.new_is_repeating or (tests.flaky and marks[-1] != ".")
    assert bool(is_told) == any(row.unticketed for row in read_inbox(project).rows)


def test_a_closing_is_placed_in_the_projects_own_night(project):
    project.time_zone = "America/Los_Angeles"  # where 02:00 UTC is the evening before
    project.save()
    store_history(project, steady(2) | {"TestNode": "C" * NIGHTS})
    ticket = link_ticket(project, "b/1", test=project.tests.get(name="TestNode")).ticket
    set_state(ticket, State.NOT_PLANNED, before_night(NIGHTS - 3))
    [item] = section(news_of(project), "Closed, but still failing").items
    assert item.detail == "Closed as not planned · 3 later failures this week"
