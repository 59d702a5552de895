"""Monthly rates as a CSV file, with the columns of the `rates` command."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from triage.figures.rate_table import RATE_COLUMNS, months_of, rate_rows
from triage.lib.tables import csv_lines
from triage.models import Project, Series, SeriesMonthCategory
from triage.stats.rates import Rate
from triage.web.rates.filters import SpanFilters


def rates_download(project: Project, series: QuerySet[Series], filters: SpanFilters) -> StreamingHttpResponse:
    chosen = {"series__in": series, "month__range": filters.span.bounds}
    rows = rate_rows(months_of(project).filter(**chosen))
    if filters.without_outages:
        rows = _without(rows, SeriesMonthCategory.objects.filter(in_outage=True, **chosen))
    name = f"{project.slug}-rates{'-without-outages' if filters.without_outages else ''}.csv"
    return StreamingHttpResponse(
        csv_lines(RATE_COLUMNS, rows),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _without(
    rows: Iterable[dict[str, Any]], left_out: QuerySet[SeriesMonthCategory]
) -> Iterator[dict[str, Any]]:
    names = ("series__test__suite", "series__test__name", "series__variant__name")
    by_row = defaultdict(list)
    for *name, month, category, failures in left_out.values_list(*names, "month", "category", "failures"):
        by_row[*name, f"{month:%Y-%m}"].append((category, failures))
    for row in rows:
        for category, failures in by_row.get((row["suite"], row["test"], row["variant"], row["month"]), ()):
            for column in ("runs", "failures", category):
                row[column] -= failures
        rate = Rate(row["failures"], row["runs"])
        yield row | {"rate": rate.value, "low": rate.low, "high": rate.high}
