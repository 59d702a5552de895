"""One test: where it stands, its monthly rates, the ways it fails and its failures."""

from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models import Max, Min, QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from triage.decisions.owners import owners_of
from triage.figures.monthly import Month, added_up, category_totals, total_rate
from triage.figures.months import Span
from triage.models import Failure, Project, Series, SeriesMonth, Test
from triage.stats.rates import Rate
from triage.web.access import project_view
from triage.web.charts import Figure
from triage.web.marks import Mark
from triage.web.rates.charts import highest_rate, rate_chart
from triage.web.rates.downloads import rates_download
from triage.web.rates.entries import as_entries
from triage.web.rates.filters import OneTestFilters
from triage.web.rates.links import address
from triage.web.rates.recent import recent_marks, skip_reasons
from triage.web.rates.selection import series_figures
from triage.web.rates.signatures import ways_of

FAILURES_A_PAGE = 10


class Panel(NamedTuple):
    """The test in one variant."""

    series: Series
    months: list[Month]
    rate: Rate
    figure: Figure
    marks: list[Mark]


@project_view()
def test(request: HttpRequest, project: Project, test_id: int) -> HttpResponseBase:
    found = get_object_or_404(project.tests, pk=test_id)
    if found.merged_into_id:
        query = request.GET.urlencode()
        return redirect(address(project, "test", found.merged_into_id) + (f"?{query}" if query else ""))
    context = {
        "test": found,
        "section": "tests",
        "owners": owners_of(project, [found])[found.pk],
        "former_names": found.former_names.order_by("name"),
    }
    ends = SeriesMonth.objects.filter(series__test=found).aggregate(first=Min("month"), last=Max("month"))
    if ends["first"] is not None:
        filters = OneTestFilters(request.GET, Span(**ends))
        if request.GET.get("format") == "csv":
            return rates_download(project, found.series.all(), filters)
        context |= _history(project, found, filters, request.GET.get("page"))
    return render(request, "triage/rates/test.html", context)


def _history(project: Project, found: Test, filters: OneTestFilters, page: str | None) -> dict[str, Any]:
    span = filters.span
    series = list(
        found.series.select_related("variant", "last_good_run", "first_bad_run").order_by("variant__name")
    )
    months = series_figures(filters.without_outages).months([each.pk for each in series], span)
    every_month = [month for row in months.values() for month in row]
    top = highest_rate(every_month)
    panels = [
        Panel(each, row, total_rate(row), rate_chart(row, top, height=250), recent_marks(each))
        for each, row in zip(series, months.values(), strict=True)
    ]
    runs_by_month = {month.start: month.rate.runs for month in added_up(months.values())}

    failures = found.failures.filter(night__range=span.nights)
    if filters.without_outages:
        failures = failures.filter(outage=None)
    return {
        "filters": filters,
        "panels": panels,
        "categories": category_totals(every_month),
        "ways": ways_of(project, found, failures, runs_by_month),
        "skip_reasons": skip_reasons(series, span) if any(month.skips for month in every_month) else [],
        "rows": Paginator(as_entries(_narrowed(failures, filters)), FAILURES_A_PAGE).get_page(page),
    }


def _narrowed(failures: QuerySet[Failure], filters: OneTestFilters) -> QuerySet[Failure]:
    if month := filters.value("month"):
        failures = failures.filter(night__year=month.year, night__month=month.month)
    if key := filters.value("signature"):
        failures = failures.filter(signature__key=key)
    if variant := filters.value("variant"):
        failures = failures.filter(variant__name__iexact=variant)
    return failures.order_by("-night", "-pk")
