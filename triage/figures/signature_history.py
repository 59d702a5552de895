"""A signature's failures night by night, or its rate month by month, in each variant."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from django.db.models import F, Q, Sum

from triage.figures.signature_span import SignatureSpan
from triage.lib.dates import last_day_of, month_of, months_between
from triage.models import SeriesMonth, Signature, SignatureNight, SuiteNight
from triage.models.bulk import id_list
from triage.stats.rates import Rate


@dataclass
class SignatureHistory:
    periods: list[date]
    variants: list[str]
    failures: Counter[tuple[date, str]]
    runs: Counter[tuple[date, str]]  # of the tests that it failed; empty when failures are only counted
    by_month: bool
    tested: set[date]  # the periods in which it could have happened

    def rate(self, period: date, variant: str) -> Rate:
        return Rate(self.failures[period, variant], self.runs[period, variant])

    @property
    def rows(self) -> list[tuple[date, list[Rate]]]:
        """The latest first. Of nights, only those on which it happened."""
        rows = [
            (period, [self.rate(period, each) for each in self.variants]) for period in self.periods[::-1]
        ]
        return [row for row in rows if self.by_month or any(rate.failures for rate in row[1])]


def history_of(signature: Signature, span: SignatureSpan, affected: Iterable[int]) -> SignatureHistory:
    """`affected` has the ids of the series that it failed in the span."""
    periods = months_between(span.first, span.last) if span.by_month else span.nights
    end = last_day_of(periods[-1]) if span.by_month else span.last
    runs: Counter[tuple[date, str]] = Counter()
    if span.by_month:
        months = SeriesMonth.objects.filter(series__in=id_list(affected), month__range=span.bounds)
        for month, variant, count in months.values_list("month", "series__variant__name").annotate(
            Sum("runs")
        ):
            runs[month, variant] = count
    failures: Counter[tuple[date, str]] = Counter()
    counted = F("failures") if runs else F("failures") + F("run_failures")  # those are in no rate
    nights = signature.nights.filter(night__range=(span.first, end)).values_list("night", "variant__name")
    for night, variant, count in nights.annotate(count=Sum(counted)):
        failures[month_of(night) if span.by_month else night, variant] += count
    if span.by_month:
        tested = {month for (month, _), count in runs.items() if count}
    else:
        tested = _nights_tested(signature, span)
    return SignatureHistory(
        periods, sorted({variant for _, variant in failures}), failures, runs, span.by_month, tested
    )


def _nights_tested(signature: Signature, span: SignatureSpan) -> set[date]:
    figures = signature.nights.filter(night__range=span.bounds)
    if figures.filter(run_failures__gt=0).exists():
        return set(span.nights)
    seen = set(figures.values_list("night", flat=True).distinct())
    quiet = Q(
        project=signature.project_id, night__in=set(span.nights) - seen, suite__in=figures.values("suite")
    )
    runs = SuiteNight.objects.filter(quiet, runs__gt=0).values_list("night").annotate(Sum("runs"))
    # A night that was mostly lost to another outage does not show that it was absent.
    in_outages = SignatureNight.objects.filter(quiet, in_outage=True)
    lost = dict(in_outages.values_list("night").annotate(Sum("failures")))
    return seen | {night for night, count in runs if 2 * lost.get(night, 0) <= count}
