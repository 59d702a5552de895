"""A week's results and failures, night by night."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from triage.figures.tallies import Tally, nightly_tallies, total
from triage.figures.weeks import DAYS, Week
from triage.lib.dates import days_before
from triage.reports.scope import Scope
from triage.stats.rates import Rate

WEEKS_SHOWN = 8


@dataclass
class WeekFigures:
    """Outages count, as they do on the pages."""

    week: Week
    nights: dict[date, Tally]
    run_failures: int  # in no rate

    @cached_property
    def total(self) -> Tally:
        return total(self.nights.values())

    @property
    def rate(self) -> Rate:
        return self.total.rate

    @property
    def rate_without_outages(self) -> Rate | None:
        """None if outages took most of the results, as the few that get through are not typical."""
        rest = self.total.without_outages().rate
        return rest if rest.runs and 2 * rest.runs >= self.rate.runs else None


def week_figures(scope: Scope, week: Week) -> WeekFigures:
    failures = scope.failures(week)
    # Nothing is prepared by test and night, so an owner's results are counted one by one.
    tallies = nightly_tallies(week.nights, scope.series if scope.share else scope.suite_nights, failures)
    return WeekFigures(week, tallies, failures.filter(test=None).count())


def last_weeks(scope: Scope, week: Week, count: int) -> list[WeekFigures]:
    """Up to this one, oldest first."""
    return [week_figures(scope, Week(days_before(week.last, DAYS * back))) for back in reversed(range(count))]
