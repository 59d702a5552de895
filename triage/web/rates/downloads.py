"""Monthly rates as a CSV file, with the columns of the `rates` command."""

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from triage.figures.rate_table import RATE_COLUMNS, months_of, rate_rows
from triage.lib.tables import csv_lines
from triage.models import Project, Series
from triage.web.rates.filters import SpanFilters


def rates_download(project: Project, series: QuerySet[Series], filters: SpanFilters) -> StreamingHttpResponse:
    months = months_of(project).filter(series__in=series, month__range=filters.span.bounds)
    name = f"{project.slug}-rates{'-without-outages' if filters.without_outages else ''}.csv"
    return StreamingHttpResponse(
        csv_lines(RATE_COLUMNS, rate_rows(months, filters.without_outages)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
