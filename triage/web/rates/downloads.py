"""Monthly rates as a CSV file, with the columns of the `rates` command."""

from itertools import chain

from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from triage.figures.rate_table import RATE_COLUMNS, empty_rows, months_of, rate_rows
from triage.models import Project, Series
from triage.web.downloads import csv_download
from triage.web.rates.filters import SpanFilters


def rates_download(
    project: Project, series: QuerySet[Series], filters: SpanFilters, category: str = ""
) -> StreamingHttpResponse:
    """Every series that the page lists has a row, even with no result in these months."""
    months = months_of(project).filter(series__in=series, month__range=filters.span.bounds)
    idle = series.exclude(pk__in=months.values("series"))
    rows = chain(rate_rows(months, filters.without_outages, category), empty_rows(idle, filters.span.last))
    name = [project.slug, "rates", category, "without-outages" * filters.without_outages]
    return csv_download(f"{'-'.join(filter(None, name))}.csv", RATE_COLUMNS, rows)
