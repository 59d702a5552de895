"""Tests whose latest runs failed, whatever the signature, and what they had been doing before."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise, takewhile

from django.db.models import Max

from triage.figures.events import RECENT_RUNS
from triage.figures.recent_results import RecentResult, passes_at_end, recent_results
from triage.figures.signature_trends import FRESH_NIGHTS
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


@dataclass(frozen=True, slots=True)
class Streak:
    """One test's failures since it last passed, in one variant. The latest is not an outage's."""

    series_id: int
    test_id: int
    suite: str
    name: str
    signature_id: int  # of the latest
    began: date
    own_began: date  # leaving outages out
    follows_a_pass: bool
    # It has failed at least twice outside outages, and began in the last week or its last few runs.
    is_fresh: bool
    # It is fresh, is unlike the test, and began as lately as a new signature would have.
    is_news: bool


def oldest_news(window: Window) -> date:
    """What happened before this night is not news, however seldom its tests have run since."""
    return min(window.nights[-RECENT_RUNS:][0], days_before(window.nights[-1], NEWS_DAYS))


def present_streaks(project: Project, window: Window, start: date) -> Iterator[Streak]:
    """Of the tests that failed from `start` on."""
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
    for series, results in recent_results(tests, window.nights[0], latest).items():
        failed = list(takewhile(lambda each: each.failed, reversed(results)))
        if not failed or failed[0].in_outage:
            continue
        before = results[: -len(failed)]
        own = [each for each in failed if not each.in_outage]
        runs = 0 if failed[-1].night in Week(latest) else len(failed)
        is_fresh = len(own) >= 2 and runs <= RECENT_RUNS and own[0].night >= oldest_news(window)
        yield Streak(
            series,
            *tests[series],
            signature_id=failed[0].signature_id or 0,
            began=failed[-1].night,
            own_began=own[-1].night,
            follows_a_pass=bool(before),
            is_fresh=is_fresh,
            is_news=is_fresh and runs <= FRESH_NIGHTS and _is_out_of_character(before, len(own)),
        )


def _is_out_of_character(before: list[RecentResult], failures: int) -> bool:
    """Whether a test had been passing, and has too seldom failed after a pass for this to be a flake."""
    failed = [each.failed for each in before if not each.in_outage]
    # A young test, or one that seldom runs, has fewer results to show.
    if not failed or len(passes_at_end(before)) < min(PASSES_BEFORE, len(failed)):
        return False
    rate = sum(later and not earlier for earlier, later in pairwise(failed)) / failed.count(False)
    return rate**failures < CHANCE_OF_A_STREAK
