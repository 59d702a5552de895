"""Tests whose latest runs failed, whatever the signature, and what they had been doing before."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import takewhile

from django.db.models import Max

from triage.figures.events import RECENT_RUNS
from triage.figures.recent_results import RecentResult, passes_at_end, recent_results
from triage.figures.weeks import Week
from triage.figures.window import Window
from triage.lib.dates import days_before
from triage.models import Project
from triage.models.bulk import DAY
from triage.stats.clusters import PASSES_BEFORE
from triage.stats.verdict_names import Verdict

# A flaky test often passes three times and then fails twice.
PASSES_OF_A_FLAKE = 5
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
    follows_a_pass: bool
    # It has failed at least twice outside outages, and began in the last week or its last few runs.
    is_fresh: bool
    had_been_passing: bool

    @property
    def is_news(self) -> bool:
        return self.is_fresh and self.had_been_passing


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
        series: (test, suite, name, verdict)
        for series, test, variant, suite, name, verdict, last in rows.annotate(last=Max(DAY)).order_by()
        if verdict != Verdict.INACTIVE
        and (verdict in (Verdict.NEW, Verdict.BROKEN) or last >= lately.get((variant, suite), ""))
    }
    for series, results in recent_results(tests, window.nights[0], latest).items():
        failed = list(takewhile(lambda each: each.failed, reversed(results)))
        if not failed or failed[0].in_outage:
            continue
        test, suite, name, verdict = tests[series]
        before = results[: -len(failed)]
        is_recent = len(failed) <= RECENT_RUNS or failed[-1].night in Week(latest)
        is_recent = is_recent and failed[0].night >= oldest_news(window)
        yield Streak(
            *(series, test, suite, name),
            signature_id=failed[0].signature_id or 0,
            began=failed[-1].night,
            follows_a_pass=bool(before),
            is_fresh=is_recent and sum(not each.in_outage for each in failed) >= 2,
            had_been_passing=_had_been_passing(before, verdict),
        )


def _had_been_passing(results: list[RecentResult], verdict: str) -> bool:
    passes = len(passes_at_end(results))
    if verdict == Verdict.FLAKY:
        return passes >= PASSES_OF_A_FLAKE
    # A young test, or one that seldom runs, has fewer results to show.
    return passes >= PASSES_BEFORE or 0 < passes == sum(not each.in_outage for each in results)
