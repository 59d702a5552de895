"""A signature's failures night by night, or its rate month by month, in each variant."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from html import escape
from itertools import cycle

from django.db.models import F, Sum

from triage.lib.dates import days_of, month_of, months_between
from triage.models import SeriesMonth, Signature, SuiteNight
from triage.stats.rates import Rate
from triage.web.charts import Figure, clear_dots, date_axis, shade
from triage.web.signatures.span import Span

# Variants share the category's colour, and differ in shade and hatching.
LOOKS = [(1, ""), (0.5, ""), (0.85, "/"), (0.85, "."), (0.3, ""), (0.85, "x")]
HEIGHT = 230


@dataclass
class Trend:
    periods: list[date]
    variants: list[str]
    failures: Counter[tuple[date, str]]
    runs: Counter[tuple[date, str]]  # of the tests that it struck; empty when failures are only counted
    by_month: bool
    tested: set[date]  # the periods in which it could have struck

    def rate(self, period: date, variant: str) -> Rate:
        return Rate(self.failures[period, variant], self.runs[period, variant])

    @property
    def rows(self) -> list[tuple[date, list[Rate]]]:
        """The latest first. Of nights, only those that it struck."""
        rows = [
            (period, [self.rate(period, each) for each in self.variants]) for period in self.periods[::-1]
        ]
        return [row for row in rows if self.by_month or any(rate.failures for rate in row[1])]


def trend_of(signature: Signature, span: Span) -> Trend:
    periods = months_between(span.first, span.last) if span.by_month else span.nights
    end = days_of(periods[-1])[-1] if span.by_month else span.last
    runs: Counter[tuple[date, str]] = Counter()
    if span.by_month:
        struck = signature.failures.listed().filter(night__range=span.bounds).values("series")
        months = SeriesMonth.objects.filter(series__in=struck, month__range=span.bounds)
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
    return Trend(periods, sorted({variant for _, variant in failures}), failures, runs, span.by_month, tested)


def _nights_tested(signature: Signature, span: Span) -> set[date]:
    figures = signature.nights.filter(night__range=span.bounds)
    if figures.filter(run_failures__gt=0).exists():
        return set(span.nights)
    suites = SuiteNight.objects.filter(project=signature.project_id, night__range=span.bounds, runs__gt=0)
    return set(suites.filter(suite__in=figures.values("suite")).values_list("night", flat=True).distinct())


def trend_chart(trend: Trend, category: str) -> Figure:
    bars = [
        (_rate_bars(trend, variant) if trend.runs else _count_bars(trend, variant))
        | {
            "type": "bar",
            "name": escape(variant),
            "showlegend": len(trend.variants) > 1,
            "x": trend.periods,
            "marker": {"color": shade(category, opacity), "pattern": {"shape": hatch}},
        }
        for variant, (opacity, hatch) in zip(trend.variants, cycle(LOOKS))
    ]
    layout: Figure = {
        "height": HEIGHT,
        "barmode": "group" if trend.runs else "stack",
        "hovermode": "x unified",
        "showlegend": True,
        "xaxis": _month_axis(trend.periods) if trend.by_month else date_axis(trend.periods),
        "yaxis": {"tickformat": ".1~%"} if trend.runs else _whole_numbers(trend),
    }
    totals = _totals(trend)
    clear = [period for period in sorted(trend.tested) if not totals[period]]
    return {"data": [*bars, clear_dots("Not seen", clear, size=6 if trend.by_month else 4)], "layout": layout}


def _month_axis(months: list[date]) -> Figure:
    ticks = {"tick0": months[0], "dtick": f"M{1 + len(months) // 13}", "tickangle": 0}
    return {"type": "date", "tickformat": "%b<br>%Y", "hoverformat": "%B %Y", **ticks}


def _rate_bars(trend: Trend, variant: str) -> Figure:
    rates = [trend.rate(period, variant) for period in trend.periods]
    return {
        "y": [rate.value for rate in rates],
        "customdata": [escape(str(rate)) for rate in rates],
        "hovertemplate": "%{customdata}",
    }


def _count_bars(trend: Trend, variant: str) -> Figure:
    return {"y": [trend.failures[period, variant] or None for period in trend.periods]}


def _totals(trend: Trend) -> dict[date, int]:
    totals: dict[date, int] = defaultdict(int)
    for (period, _), count in trend.failures.items():
        totals[period] += count
    return totals


def _whole_numbers(trend: Trend) -> Figure:
    return {"dtick": 1} if max(_totals(trend).values(), default=0) < 6 else {"tickformat": ",d"}
