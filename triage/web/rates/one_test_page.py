"""One test: where it stands, its monthly rates, its signatures and its failures."""

from typing import Any, NamedTuple

from django.db.models import Max, Min
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from triage.decisions.owners import Teams, owners_of
from triage.figures.monthly import Months, added_up, series_figures
from triage.figures.months import MonthRange
from triage.figures.nights import series_so_far
from triage.figures.run_changes import StartAndEnd, series_changes
from triage.figures.tallies import total
from triage.findings.knock_on import knock_on_failures
from triage.lib.dates import month_of
from triage.models import Project, Series, SeriesMonth, Test
from triage.models.failures import FailureQuerySet
from triage.stats.rates import Rate
from triage.web.access import project_view
from triage.web.charts import Figure
from triage.web.failures.selection import FailureSelection
from triage.web.filters import paged
from triage.web.marks import Mark
from triage.web.rates.charts import highest_rate, rate_chart
from triage.web.rates.downloads import rates_download
from triage.web.rates.filters import OneTestFilters
from triage.web.rates.recent import recent_marks, skip_reasons
from triage.web.rates.signatures import signatures_of

FAILURES_A_PAGE = 10


class Panel(NamedTuple):
    """The test in one variant."""

    series: Series
    months: Months
    counted: FailureSelection
    rate: Rate
    figure: Figure
    marks: list[Mark]
    changes: StartAndEnd


@project_view()
def test(request: HttpRequest, project: Project, test_id: int) -> HttpResponseBase:
    found = get_object_or_404(project.tests, pk=test_id)
    if found.merged_into_id:
        return redirect(reverse("test", args=[project.slug, found.merged_into_id], query=request.GET))
    context = {
        "test": found,
        "section": "tests",
        "owners": [*Teams(project).of(found.pk, found.suite), *owners_of(project, [found])[found.pk]],
        "former_names": found.former_names.order_by("name"),
    }
    ends = SeriesMonth.objects.filter(series__test=found, month__lte=project.counted_until).aggregate(
        first=Min("month"), last=Max("month")
    )
    if ends["first"] is not None:
        filters = OneTestFilters(request.GET, MonthRange(**ends))
        if request.GET.get("format") == "csv":
            return rates_download(project, found.series.all(), filters)
        context |= _history(request, project, found, filters)
    return render(request, "triage/rates/test.html", context)


def _history(request: HttpRequest, project: Project, found: Test, filters: OneTestFilters) -> dict[str, Any]:
    span = filters.span
    series = list(
        series_so_far(project)
        .filter(test=found)
        .select_related("project", "variant", "last_good_run", "first_bad_run")
        .order_by("variant__name")
    )
    months = series_figures(filters.without_outages).months([each.pk for each in series], span)
    together = added_up(list(months.values()))
    whole, top = total(together.values()), max(map(highest_rate, months.values()), default=0)
    panels = [
        Panel(
            each,
            row,
            counted := filters.counted(project, test=found, variant=each.variant.name),
            total(row.values()).rate,
            rate_chart(row, counted, top, height=250),
            recent_marks(each),
            series_changes(each),
        )
        for each, row in zip(series, months.values(), strict=True)
    ]
    every = filters.counted(project, test=found, variant="")
    return {
        "filters": filters,
        "panels": panels,
        "knock_ons": knock_on_failures(found),
        "categories": whole.categories,
        "signatures": signatures_of(project, found, every.failures.so_far(), together),
        "skip_reasons": skip_reasons(series, span) if whole.skips else [],
        "rows": paged(request, _narrowed(every, filters).to_show(), FAILURES_A_PAGE),
    }


def _narrowed(every: FailureSelection, filters: OneTestFilters) -> FailureQuerySet:
    chosen = every.but(**{name: filters.value(name) or "" for name in ("variant", "category")})
    if month := filters.value("month"):
        chosen = chosen.in_month(month_of(month))
    failures = chosen.failures.so_far()
    if key := filters.value("signature"):
        failures = failures.of_signature(key)
    return failures.order_by("-night", "-pk")
