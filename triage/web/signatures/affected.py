"""The tests that a signature struck, each with its rate and its latest results."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, Q

from triage.models import Failure, Result, Series, Signature
from triage.reported.outcomes import COUNTED, FAILING, Outcome
from triage.stats.rates import Rate
from triage.web.signatures.span import Span

MARKED_NIGHTS, MOST_OTHER_WAYS = 36, 4


class Strikes(NamedTuple):
    """What one signature did to one series within a span."""

    series_id: int
    test_id: int
    suite: str
    failures: int
    first: date
    last: date


class Mark(NamedTuple):
    night: date
    look: str  # a class of `.mark`
    says: str


@dataclass
class StruckSeries:
    series: Series
    strikes: Strikes
    rate: Rate
    marks: list[Mark]


def strikes_of(signature: Signature, span: Span) -> list[Strikes]:
    """Tests that it struck last come first, with their variants together."""
    failures = signature.failures.listed().filter(night__range=span.bounds, run_failure=None)
    rows = failures.values_list("series", "test", "suite").annotate(Count("pk"), Min("night"), Max("night"))
    strikes = [Strikes(*row) for row in rows]
    last: dict[int, int] = defaultdict(int)
    total: dict[int, int] = defaultdict(int)
    for each in strikes:
        last[each.test_id] = max(last[each.test_id], each.last.toordinal())
        total[each.test_id] += each.failures
    return sorted(
        strikes, key=lambda each: (-last[each.test_id], -total[each.test_id], each.test_id, each.series_id)
    )


def with_results(signature: Signature, span: Span, strikes: list[Strikes]) -> list[StruckSeries]:
    ids = [each.series_id for each in strikes]
    series = Series.objects.select_related("test", "variant").in_bulk(ids)
    results = Result.objects.filter(series__in=ids)
    counted = results.filter(night__range=span.bounds, outcome__in=COUNTED)
    runs = dict(counted.values_list("series").annotate(Count("pk")))
    nights = span.nights[-MARKED_NIGHTS:]
    outcomes: dict[tuple[int, date], list[Any]] = defaultdict(list)
    marked = results.filter(night__range=(nights[0], nights[-1]))
    for series_id, night, outcome, struck_by in marked.values_list(
        "series", "night", "outcome", "failure__signature"
    ):
        outcomes[series_id, night].append(
            (struck_by == signature.pk, outcome in FAILING, outcome in COUNTED, outcome)
        )
    return [
        StruckSeries(
            series[each.series_id],
            each,
            Rate(each.failures, runs.get(each.series_id, 0)),
            [_mark(night, outcomes.get((each.series_id, night))) for night in nights],
        )
        for each in strikes
    ]


def other_ways(signature: Signature, span: Span, strikes: list[Strikes]) -> list[dict[str, Any]]:
    """How else these tests failed in the span, outside outages. The latest come first."""
    tests = {each.test_id for each in strikes}
    failures = Failure.objects.listed().filter(test__in=tests, night__range=span.bounds)
    ways = failures.exclude(signature=signature).values(
        "signature__key", "signature__title", "signature__category", "signature__last_seen"
    )
    # As a filter on the rows, this would lead SQLite to the outage index, and so through every failure.
    counted = ways.annotate(count=Count("pk", filter=Q(outage=None))).filter(count__gt=0)
    return list(counted.order_by("-signature__last_seen", "-count")[:MOST_OTHER_WAYS])


def _mark(night: date, results: list[Any] | None) -> Mark:
    """Of several results in a night, the one that says most about this signature."""
    if not results:
        return Mark(night, "missing", "no result")
    is_this, failed, _, number = max(results)
    outcome = Outcome(number)
    if failed and not is_this:
        return Mark(night, "failed other", "failed in another way")
    return Mark(night, outcome.name.lower(), outcome.label.lower())
