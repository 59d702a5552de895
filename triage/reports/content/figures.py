"""A week's results and failures, night by night."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from triage.figures.tallies import Tally, nightly_tallies, total
from triage.figures.weeks import Week
from triage.reports.scope import Scope
from triage.stats.rates import Rate


@dataclass
class WeekFigures:
    """Outages count, as they do on the pages."""

    nights: dict[date, Tally]
    run_failures: int  # in no rate

    @cached_property
    def total(self) -> Tally:
        return total(self.nights.values())

    @property
    def rate(self) -> Rate:
        return self.total.rate


def week_figures(scope: Scope, week: Week) -> WeekFigures:
    failures = scope.failures(week)
    # Nothing is prepared by test and night, so an owner's results are counted one by one.
    tallies = nightly_tallies(week.nights, scope.series if scope.owner else scope.suite_nights, failures)
    return WeekFigures(tallies, failures.filter(test=None).count())
