"""Gathers a week's report, and decides what its news is."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from triage.classify.categories import Category
from triage.figures.rhythm import Rhythm
from triage.figures.weeks import Week
from triage.lib.wording import counted, day, short_day
from triage.reports.content import causes
from triage.reports.content.changed_tests import ChangedTests, changed_tests
from triage.reports.content.clusters import broke_together
from triage.reports.content.figures import WEEKS_SHOWN, WeekFigures, last_weeks
from triage.reports.content.fixes import closed_unfixed, fixes
from triage.reports.content.missing import latest_results, missing_nights
from triage.reports.content.outages import rate_before, week_outages
from triage.reports.content.sections import Section, one_line
from triage.reports.scope import Scope
from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage

LONGEST_NAME = 80
MOST_HEADLINE_EVENTS = 3
# Fewer first failures than this are everyday noise, and leave a week quiet.
FEWEST_NEW_FOR_NEWS = 3


class CategoryRow(NamedTuple):
    category: Category
    now: Rate
    before: Rate

    @property
    def trend(self) -> int:
        return trend(self.now, self.before)


@dataclass
class News:
    scope: Scope
    figures: WeekFigures
    before: WeekFigures  # the week before or, if a weekly suite did not run then, the last in which it did
    rhythm: Rhythm
    last_weeks: list[WeekFigures]  # oldest first
    coverage: Coverage
    missing: list[date] = field(default_factory=list)
    before_outage: Rate | None = None  # only if an outage leaves too few of the week's results for a rate
    tests: ChangedTests | None = None  # None if the week has no results
    events: list[str] = field(default_factory=list)  # a few words each, the gravest first
    caveats: list[str] = field(default_factory=list)  # events that the headline never leaves out
    sections: list[Section] = field(default_factory=list)
    unticketed: Rate = field(default_factory=Rate)
    is_quiet: bool = False
    latest_results: date | None = None  # only for a week that has none

    @property
    def has_results(self) -> bool:
        return self.figures.rate.runs > 0

    @property
    def before_name(self) -> str:
        week = self.figures.week
        if self.before.week == week.before:
            return "The week before"
        return f"The week to {short_day(self.before.week.last, week.last)}"

    @property
    def trend(self) -> int:
        return trend(self.figures.rate, self.before.rate)

    @property
    def categories(self) -> list[CategoryRow]:
        now, before = (Counter(week.total.by_category) for week in (self.figures, self.before))
        ranked = sorted(Category, key=lambda each: (-now[each], -before[each]))
        return [
            CategoryRow(
                each, Rate(now[each], self.figures.rate.runs), Rate(before[each], self.before.rate.runs)
            )
            for each in ranked
            if now[each] or before[each]
        ]

    @property
    def top_events(self) -> list[str]:
        return [*self.events[:MOST_HEADLINE_EVENTS], *self.caveats]

    @property
    def other_events(self) -> str:
        return ", ".join(self.events[MOST_HEADLINE_EVENTS:])

    @property
    def headline(self) -> str:
        if not self.has_results:
            return ", ".join(["no test results this week", *self.events])
        if self.is_quiet:
            return "a quiet week"
        return ", ".join(self.top_events) or (
            "the failure rate rose" if self.trend > 0 else "the week in figures"
        )

    @property
    def subject(self) -> str:
        name = one_line(self.scope.project.name, LONGEST_NAME)
        about = f"{name} ({one_line(self.scope.label, LONGEST_NAME)})" if self.scope.label else name
        if not self.has_results:
            latest = f" (the latest are from {day(self.latest_results)})" if self.latest_results else ""
            return f"{about}: {self.headline}{latest}"
        was = f" (was {self.before.rate.percent})" if self.before.rate.runs else ""
        rate = f"failure rate {self.figures.rate.percent}{was}"
        return f"{about}: {', '.join([self.headline, rate] if self.is_quiet else [*self.top_events, rate])}"


def trend(now: Rate, before: Rate) -> int:
    """1 if the rate rose and -1 if it fell, by so much that the 95% intervals are apart. Otherwise 0."""
    if not (now.runs and before.runs):
        return 0
    return ((now.low or 0) > (before.high or 0)) - ((now.high or 0) < (before.low or 0))


def gather(scope: Scope, week: Week) -> News:
    rhythm = scope.rhythm(week)
    *earlier, figures = weeks = last_weeks(scope, week, 2 if rhythm.is_nightly else WEEKS_SHOWN)
    before = next((each for each in reversed(earlier) if each.rate.runs), earlier[-1])
    coverage = Coverage(scope.project)
    news = News(scope, figures, before, rhythm, weeks, coverage)
    without_ticket, news.unticketed = causes.without_ticket(scope, week, coverage)
    failed_runs = _some(news.figures.run_failures, "run failure")
    if not news.has_results:
        news.latest_results = latest_results(scope, before=week.first)
        news.events, news.sections = failed_runs, [without_ticket] if without_ticket else []
        return news

    tests = news.tests = changed_tests(scope, week, coverage)
    broken, flaky, fixed, new = tests.broken, tests.flaky, tests.fixed, tests.new
    together = broke_together(scope, week)
    outages = week_outages(scope, week, rhythm)
    if figures.rate_without_outages is None:
        news.before_outage = rate_before(scope, outages)
    missing, news.missing = missing_nights(scope, week, rhythm)
    failed_fixes, verified = fixes(scope, week, coverage)
    unfixed = closed_unfixed(scope, week, coverage)
    new_is_news = new.total >= FEWEST_NEW_FOR_NEWS or tests.new_is_repeating
    news.events = [
        *_some(broken.total, "newly broken|newly broken"),
        *outages.events,
        *_some(together.total, "group broke together|groups broke together"),
        *_some(flaky.total, "newly flaky|newly flaky"),
        *_some(fixed.total, "fixed|fixed"),
        *_some(failed_fixes.total, "fix failed|fixes failed"),
        *_some(unfixed.total, "ticket closed but still failing|tickets closed but still failing"),
        *_some(verified.total, "fix verified|fixes verified"),
        *failed_runs,
        *([f"{new.total:,} began to fail"] if new_is_news else []),
        *_some(tests.repeating.total, "failing repeatedly|failing repeatedly"),
    ]
    if missing:
        nights = counted(missing.total, "night missing data|nights missing data")
        news.caveats = [nights if rhythm.is_nightly else "some results missing"]
    news.is_quiet = not news.top_events and news.trend <= 0
    if not news.is_quiet:
        lists = [missing, outages.section, together, broken, flaky, failed_fixes, unfixed, without_ticket]
        lists += [new, tests.repeating, verified, fixed, *causes.findings(scope, week)]
        news.sections = [each for each in lists if each]
    return news


def _some(count: int, words: str) -> list[str]:
    return [counted(count, words)] if count else []
