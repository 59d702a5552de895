"""The tests that have failed with a signature, each with its rate and its latest results."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, Q, Sum

from triage.figures.signature_span import SignatureSpan
from triage.lib.dates import month_of
from triage.models import Failure, Result, Series, SeriesMonth, Signature
from triage.reported.outcomes import COUNTED, FAILING, Outcome
from triage.stats.rates import Rate

MARKED_NIGHTS, MOST_OTHERS = 36, 4


class SeriesFailures(NamedTuple):
    """One series' failures with one signature, within a span."""

    series_id: int
    test_id: int
    suite: str
    failures: int
    first: date
    last: date


class NightMark(NamedTuple):
    night: date
    look: str  # a class of `.mark`
    says: str


@dataclass
class AffectedSeries:
    series: Series
    failures: SeriesFailures
    rate: Rate
    marks: list[NightMark]


def failures_by_series(signature: Signature, span: SignatureSpan) -> list[SeriesFailures]:
    """Tests that failed last come first, with their variants together."""
    failures = signature.failures.listed().filter(night__range=span.bounds, run_failure=None)
    rows = failures.values_list("series", "test", "suite").annotate(Count("pk"), Min("night"), Max("night"))
    by_series = [SeriesFailures(*row) for row in rows]
    last: dict[int, int] = defaultdict(int)
    total: dict[int, int] = defaultdict(int)
    for each in by_series:
        last[each.test_id] = max(last[each.test_id], each.last.toordinal())
        total[each.test_id] += each.failures
    return sorted(
        by_series, key=lambda each: (-last[each.test_id], -total[each.test_id], each.test_id, each.series_id)
    )


def with_results(
    signature: Signature, span: SignatureSpan, by_series: list[SeriesFailures]
) -> list[AffectedSeries]:
    ids = [each.series_id for each in by_series]
    series = Series.objects.select_related("test", "variant").in_bulk(ids)
    results = Result.objects.filter(series__in=ids)
    runs = _runs(ids, span)
    nights = span.nights[-MARKED_NIGHTS:]
    outcomes: dict[tuple[int, date], list[Any]] = defaultdict(list)
    marked = results.filter(night__range=(nights[0], nights[-1]))
    for series_id, night, outcome, failed_with in marked.values_list(
        "series", "night", "outcome", "failure__signature"
    ):
        outcomes[series_id, night].append(
            (failed_with == signature.pk, outcome in FAILING, outcome in COUNTED, outcome)
        )
    return [
        AffectedSeries(
            series[each.series_id],
            each,
            Rate(each.failures, runs[each.series_id]),
            [_mark(night, outcomes.get((each.series_id, night))) for night in nights],
        )
        for each in by_series
    ]


def _runs(series_ids: list[int], span: SignatureSpan) -> Counter[int]:
    """Whole months are prepared, so a span of months has only its last one counted."""
    start = month_of(span.last) if span.by_month else span.first
    months = SeriesMonth.objects.filter(series__in=series_ids, month__gte=span.first, month__lt=start)
    rest = Result.objects.filter(series__in=series_ids, night__range=(start, span.last), outcome__in=COUNTED)
    runs = Counter(dict(rest.values_list("series").annotate(Count("pk"))))
    return runs + Counter(dict(months.values_list("series").annotate(Sum("runs")))) if span.by_month else runs


def other_signatures(
    signature: Signature, span: SignatureSpan, by_series: list[SeriesFailures]
) -> list[dict[str, Any]]:
    """How else these tests failed in the span, outside outages. The latest come first."""
    tests = {each.test_id for each in by_series}
    failures = Failure.objects.listed().filter(test__in=tests, night__range=span.bounds)
    others = failures.exclude(signature=signature).values(
        "signature__key", "signature__title", "signature__category", "signature__last_seen"
    )
    # As a filter on the rows, this would lead SQLite to the outage index, and so through every failure.
    counted = others.annotate(count=Count("pk", filter=Q(outage=None))).filter(count__gt=0)
    return list(counted.order_by("-signature__last_seen", "-count")[:MOST_OTHERS])


def _mark(night: date, results: list[Any] | None) -> NightMark:
    """Of several results in a night, the one that says most about this signature."""
    if not results:
        return NightMark(night, "missing", "no result")
    is_this, failed, _, number = max(results)
    outcome = Outcome(number)
    if failed and not is_this:
        return NightMark(night, "failed other", "failed with another signature")
    return NightMark(night, outcome.name.lower(), outcome.label.lower())
