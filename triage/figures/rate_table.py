"""A row per test, variant and month, for the `rates` command, its download and the API."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from triage.classify.categories import Category
from triage.figures.monthly import series_figures
from triage.figures.tallies import Tally
from triage.models import Project, Series, SeriesMonth
from triage.models.bulk import IN_LIST_SIZE

RATE_COLUMNS = (
    *("suite", "test", "variant", "month", "runs", "failures", "skips", "rate", "low", "high"),
    *(category.value for category in Category),
)


def months_of(project: Project) -> QuerySet[SeriesMonth]:
    return SeriesMonth.objects.filter(project=project).order_by(
        "series__test__suite", "series__test__name", "series__variant__name", "month"
    )


def rate_rows(
    months: QuerySet[SeriesMonth], without_outages: bool = False, category: str = ""
) -> Iterator[dict[str, Any]]:
    """With a category, only its failures count."""
    names = ("series__test__suite", "series__test__name", "series__variant__name")
    rows = months.values_list("series", "month", *names).iterator()
    figures = series_figures(without_outages, category)
    while batch := list(islice(rows, IN_LIST_SIZE)):
        tallies = figures.where(series__in={row[0] for row in batch}).tallies("month")
        yield from (_row(name, month, tallies[series, month]) for series, month, *name in batch)


def empty_rows(series: QuerySet[Series], month: date) -> Iterator[dict[str, Any]]:
    names = ("test__suite", "test__name", "variant__name")
    return (_row(name, month, Tally()) for name in series.order_by(*names).values_list(*names))


def _row(name: Sequence[str], month: date, tally: Tally) -> dict[str, Any]:
    rate, counts = tally.rate, (tally.by_category.get(category, 0) for category in Category)
    figures = (rate.runs, rate.failures, tally.skips, rate.value, rate.low, rate.high, *counts)
    return dict(zip(RATE_COLUMNS, (*name, f"{month:%Y-%m}", *figures), strict=True))
