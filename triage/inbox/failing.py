"""Tests whose latest runs failed, whatever the signature, and what they had been doing before."""

from collections.abc import Iterator
from datetime import date
from itertools import dropwhile, pairwise
from typing import NamedTuple

from django.db.models import Max

from triage.figures.events import RECENT_RUNS
from triage.figures.recent_results import RecentResult, passes_at_end, recent_results
from triage.figures.signature_trends import FRESH_NIGHTS
from triage.figures.streaks import Streak, streaks_of
from triage.figures.weeks import Week
from triage.figures.window import Window
from triage.lib.dates import days_before
from triage.models import Project
from triage.models.bulk import DAY
from triage.stats.clusters import PASSES_BEFORE
from triage.stats.verdict_names import Verdict

# A flaky test often passes three times and then fails twice, so its streak must be less likely than this.
CHANCE_OF_A_STREAK = 0.01
# Three runs of a weekly suite, in a project whose other suites run every night.
NEWS_DAYS = 20


class FailingTest(NamedTuple):
    """In one variant."""

    series_id: int
    test_id: int
    suite: str
    name: str
    streak: Streak
    is_fresh: bool  # its streak is, and it has run lately
    # It is fresh, is unlike the test, and began as lately as a new signature would have.
    is_news: bool


def oldest_news(window: Window) -> date:
    """What happened before this night is not news, however seldom its tests have run since."""
    return min(window.nights[-RECENT_RUNS:][0], days_before(window.nights[-1], NEWS_DAYS))


def failing_tests(project: Project, window: Window, start: date) -> Iterator[FailingTest]:
    """Among those that failed from `start` on."""
    latest = window.nights[-1]
    failures = (
        project.failures.listed().filter(night__range=(start, latest), outage=None).exclude(series=None)
    )
    rows = failures.values_list("series", "test", "variant", "suite", "test__name", "series__verdict")
    lately = {
        suite: window.nights[sorted(nights)[-2:][0]].isoformat()
        for suite, nights in window.reported.items()
        if nights
    }
    tests = {
        series: (test, suite, name)
        for series, test, variant, suite, name, verdict, last in rows.annotate(last=Max(DAY)).order_by()
        if verdict != Verdict.INACTIVE
        and (verdict in (Verdict.NEW, Verdict.BROKEN) or last >= lately.get((variant, suite), ""))
    }
    week, news_from = Week(latest), oldest_news(window)
    streaks = streaks_of(tests, week)
    fresh = {series for series, each in streaks.items() if each.is_fresh and each.last_night >= news_from}
    young = [pk for pk in fresh if streaks[pk].began in week or streaks[pk].failures <= FRESH_NIGHTS]
    results = recent_results(young, window.nights[0], latest)
    for series, streak in streaks.items():
        is_news = series in results and _is_out_of_character(results[series], streak.own_failures)
        yield FailingTest(series, *tests[series], streak, series in fresh, is_news)


def _is_out_of_character(results: list[RecentResult], failures: int) -> bool:
    """Whether a test had been passing, and has too seldom failed after a pass for this to be a flake."""
    before = list(dropwhile(lambda each: each.failed, reversed(results)))[::-1]
    failed = [each.failed for each in before if not each.in_outage]
    # A young test, or one that seldom runs, has fewer results to show.
    if not failed or len(passes_at_end(before)) < min(PASSES_BEFORE, len(failed)):
        return False
    rate = sum(later and not earlier for earlier, later in pairwise(failed)) / failed.count(False)
    return rate**failures < CHANCE_OF_A_STREAK
