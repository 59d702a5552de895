"""Monthly rates, from the prepared figures."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Value
from django.db.models.functions import TruncMonth

from triage.figures.months import MonthRange
from triage.figures.tallies import Tally, load_tallies, total
from triage.models import (
    Failure,
    Project,
    SeriesMonth,
    SeriesMonthCategory,
    SuiteMonth,
    SuiteMonthCategory,
    Test,
    VariantMonthCategory,
)
from triage.models.figures import IN_TOTALS
from triage.stats.rates import Rate

Months = dict[date, Tally]  # by the month's first day, oldest first


@dataclass(frozen=True)
class MonthlyFigures:
    """Counts and their split by category, for each value of the column `key`: a series, suite or project.

    With a `category`, only its failures count, out of all the runs.
    """

    counts: QuerySet[Any]
    categories: QuerySet[Any]
    key: str
    without_outages: bool = False
    category: str | None = None
    # Where series are added up: the failures of Go parents that `counts` holds, and no total should.
    inherited: QuerySet[Any] | None = None

    def where(self, *conditions: Q, **lookups: Any) -> "MonthlyFigures":
        parts = {"counts": self.counts, "categories": self.categories}
        parts |= {} if self.inherited is None else {"inherited": self.inherited}
        narrowed: dict[str, Any] = {name: rows.filter(*conditions, **lookups) for name, rows in parts.items()}
        return replace(self, **narrowed)

    def failing(self, span: MonthRange) -> QuerySet[Any]:
        """The rows of `categories` that count as failures."""
        rows = self.categories.filter(month__range=span.bounds)
        rows = rows.filter(category=self.category) if self.category else rows
        return rows.filter(in_outage=False) if self.without_outages else rows

    def tallies(self, *by: str, split: bool = True) -> dict[tuple[Any, ...], Tally]:
        """By `key` and any further columns."""
        found = load_tallies(self.counts, self.categories, self.key, *by, split=split or bool(self.category))
        if self.inherited is not None:
            for *columns, count in self.inherited.values_list(self.key, *by).annotate(Count("pk")):
                found[tuple(columns)].runs -= count
        for key, tally in found.items():
            tally = tally.without_outages() if self.without_outages and tally.in_outage else tally
            found[key] = tally.only(self.category) if self.category else tally
        return found

    def worst_first(self, span: MonthRange, among: Q | None = None) -> list[Any]:
        """The keys that failed, by the low end of their rate's interval, so 1 of 1 comes after 28 of 30."""
        failed = self.failing(span).filter(among or Q()).values(self.key)
        tallies = self.where(month__range=span.bounds, **{f"{self.key}__in": failed}).tallies(split=False)
        low = cache(lambda rate: rate.low or 0)
        return [key for (key,) in sorted(tallies, key=lambda key: (-low(tallies[key].rate), key))]

    def months(self, keys: list[Any], span: MonthRange) -> dict[Any, Months]:
        """Every month of the span for each key. One with no results has no runs, and so no rate."""
        found = self.where(month__range=span.bounds, **{f"{self.key}__in": keys}).tallies("month")
        starts = span.months
        return {key: {start: found[key, start] for start in starts} for key in keys}


def series_figures(without_outages: bool = False, category: str | None = None) -> MonthlyFigures:
    """Not narrowed to a project: given one, SQLite reads all its months instead of a few series' own."""
    counts, categories = SeriesMonth.objects.all(), SeriesMonthCategory.objects.all()
    return MonthlyFigures(counts, categories, "series", without_outages, category)


def project_figures(project: Project, variant: str, without_outages: bool) -> tuple[MonthlyFigures, ...]:
    """The whole project's, and each suite's."""
    scope = Q(project=project, variant__name__iexact=variant) if variant else Q(project=project)
    return tuple(
        MonthlyFigures(SuiteMonth.objects.all(), categories, key, without_outages).where(scope)
        for categories, key in (
            (VariantMonthCategory.objects.all(), "project"),
            (SuiteMonthCategory.objects.all(), "suite"),
        )
    )


def figures_of_tests(
    tests: QuerySet[Test], variant: str, without_outages: bool
) -> tuple[MonthlyFigures, ...]:
    """As `project_figures`, for some tests. Only their runs are prepared, so failures are counted."""
    counts = SeriesMonth.objects.filter(series__test__in=tests).annotate(suite=F("series__test__suite"))
    failures = Failure.objects.filter(test__in=tests).annotate(
        month=TruncMonth("night"), in_outage=Q(outage__isnull=False), failures=Value(1), seconds=F("duration")
    )
    if variant:
        counts = counts.filter(series__variant__name__iexact=variant)
        failures = failures.filter(variant__name__iexact=variant)
    own, inherited = failures.filter(IN_TOTALS), failures.exclude(IN_TOTALS)
    return tuple(
        MonthlyFigures(counts, own, key, without_outages, inherited=inherited) for key in ("project", "suite")
    )


def added_up(rows: list[Months]) -> Months:
    """One row of months from several that cover the same span."""
    return {start: total(row[start] for row in rows) for start in rows[0]} if rows else {}


def rates_of(months: Months) -> list[Rate]:
    return [tally.rate for tally in months.values()]
