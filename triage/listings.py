"""The rows that the `rates`, `failures` and `verdicts` commands, their downloads and the API give."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from triage.classify.categories import Category
from triage.models import Failure, Project, Series, SeriesMonth, SeriesMonthCategory
from triage.models.bulk import IN_LIST_SIZE
from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage

RATE_COLUMNS = (
    *("suite", "test", "variant", "month", "runs", "failures", "skips", "rate", "low", "high"),
    *(category.value for category in Category),
)
FAILURE_COLUMNS = (
    *("run", "started_at", "suite", "test", "variant"),
    *("category", "cause", "signature", "evidence", "facts", "tickets"),
)
VERDICT_COLUMNS = ("suite", "test", "variant", "verdict", "since", "reason")


def months_of(project: Project) -> QuerySet[SeriesMonth]:
    return SeriesMonth.objects.filter(project=project).order_by(
        "series__test__suite", "series__test__name", "series__variant__name", "month"
    )


def rate_rows(months: QuerySet[SeriesMonth]) -> Iterator[dict[str, Any]]:
    names = ("series__test__suite", "series__test__name", "series__variant__name")
    figures = months.values_list("series", *names, "month", "runs", "failures", "skips").iterator()
    while batch := list(islice(figures, IN_LIST_SIZE)):
        categories = _category_counts({figure[0] for figure in batch})
        for series_id, suite, test, variant, month, runs, failures, skips in batch:
            rate = Rate(failures, runs)
            counts = (categories[series_id, month][category] for category in Category)
            values = (suite, test, variant, f"{month:%Y-%m}", runs, failures, skips)
            yield dict(zip(RATE_COLUMNS, (*values, rate.value, rate.low, rate.high, *counts), strict=True))


def failures_of(project: Project) -> QuerySet[Failure]:
    return project.failures.listed().order_by("run__started_at", "run__ci_id", "suite", "test__name", "pk")


def failure_rows(project: Project, failures: QuerySet[Failure]) -> Iterator[dict[str, Any]]:
    coverage = Coverage(project)
    related = failures.select_related("run", "test", "variant", "signature", "message")
    for failure in related.defer("message__text", "message__excerpt").iterator():
        tickets = coverage.tickets_for(failure.signature_id, failure.test_id, failure.suite)
        yield {
            "run": failure.run.ci_id,
            "started_at": failure.run.started_at,
            "suite": failure.suite,
            "test": failure.test.name if failure.test else None,
            "variant": failure.variant.name,
            "category": failure.category,
            "cause": failure.cause,
            "signature": failure.signature.key,
            "evidence": failure.evidence,
            "facts": failure.message.facts,
            "tickets": [ticket.reference for ticket in tickets],
        }


def series_of(project: Project) -> QuerySet[Series]:
    return project.series.filter(test__merged_into=None).order_by(
        "test__suite", "test__name", "variant__name"
    )


def verdict_rows(series: QuerySet[Series]) -> Iterator[dict[str, Any]]:
    rows = series.values_list("test__suite", "test__name", "variant__name", "verdict", "since", "reason")
    return (dict(zip(VERDICT_COLUMNS, row, strict=True)) for row in rows.iterator())


def _category_counts(series_ids: set[int]) -> dict[tuple[int, date], Counter[str]]:
    counts: dict[tuple[int, date], Counter[str]] = defaultdict(Counter)
    figures = SeriesMonthCategory.objects.filter(series__in=series_ids)
    for series_id, month, category, failures in figures.values_list(
        "series", "month", "category", "failures"
    ):
        counts[series_id, month][category] += failures
    return counts
