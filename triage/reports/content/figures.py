"""A week's results and failures, night by night."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

from django.db.models import Count, Q, Sum

from triage.models import Result
from triage.reported.outcomes import COUNTED
from triage.reports.scope import Scope
from triage.reports.weeks import Week
from triage.stats.rates import Rate


@dataclass
class Figures:
    """Outages count, as they do on the pages."""

    week: Week
    runs: dict[date, int]
    failures: dict[date, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by category
    in_outage: int = 0
    run_failures: int = 0  # in no rate

    @property
    def categories(self) -> Counter[str]:
        return sum(self.failures.values(), Counter())

    @property
    def rate(self) -> Rate:
        return Rate(self.categories.total(), sum(self.runs.values()))

    @property
    def rate_without_outages(self) -> Rate:
        return Rate(self.rate.failures - self.in_outage, self.rate.runs - self.in_outage)

    def rate_on(self, night: date) -> Rate:
        return Rate(self.failures[night].total(), self.runs.get(night, 0))


def week_figures(scope: Scope, week: Week) -> Figures:
    figures = Figures(week, _runs(scope, week))
    rows = scope.failures(week).values_list("night", "category")
    counted = rows.annotate(
        of_tests=Count("result"),
        in_outage=Count("result", filter=Q(outage__isnull=False)),
        of_runs=Count("run_failure"),
    )
    for night, category, failures, in_outage, run_failures in counted:
        figures.failures[night][category] += failures
        figures.in_outage += in_outage
        figures.run_failures += run_failures
    return figures


def _runs(scope: Scope, week: Week) -> dict[date, int]:
    if scope.owner:  # nothing is prepared by test and night
        results = Result.objects.filter(
            series__in=scope.series, night__range=week.bounds, outcome__in=COUNTED
        )
        return dict(results.values_list("night").annotate(Count("pk")))
    return dict(
        scope.suite_nights.filter(night__range=week.bounds).values_list("night").annotate(Sum("runs"))
    )
