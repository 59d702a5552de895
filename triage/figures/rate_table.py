"""A row per test, variant and month, for the `rates` command, its download and the API."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from triage.classify.categories import Category
from triage.models import Project, SeriesMonth, SeriesMonthCategory
from triage.models.bulk import IN_LIST_SIZE
from triage.stats.rates import Rate

RATE_COLUMNS = (
    *("suite", "test", "variant", "month", "runs", "failures", "skips", "rate", "low", "high"),
    *(category.value for category in Category),
)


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


def _category_counts(series_ids: set[int]) -> dict[tuple[int, date], Counter[str]]:
    counts: dict[tuple[int, date], Counter[str]] = defaultdict(Counter)
    figures = SeriesMonthCategory.objects.filter(series__in=series_ids)
    for series_id, month, category, failures in figures.values_list(
        "series", "month", "category", "failures"
    ):
        counts[series_id, month][category] += failures
    return counts
