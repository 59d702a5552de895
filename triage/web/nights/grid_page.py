"""Tests as rows and nights as columns, so that streaks and bad nights show as stripes."""

from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import Count, Exists, Max, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from triage.classify.categories import Category
from triage.figures.months import MonthRange
from triage.figures.nights import counted_nights, nightly_rates, nights_after, nights_with
from triage.lib.dates import month_of
from triage.models import Project, Result, Series
from triage.models.tests import VERDICTS
from triage.stats.rates import Rate
from triage.web.access import project_view
from triage.web.failures.selection import FailureSelection
from triage.web.filters import paged, remembered_unless_filtered
from triage.web.nights.cells import grid_rows
from triage.web.nights.filters import GridFilters
from triage.web.rates.filters import TestsFilters
from triage.web.rates.selection import TestSelection

ROWS_A_PAGE = 40
# These mean the same as on the tests page.
TEST_FILTERS = ("q", "suite", "variant", "verdict", "mine")


class Column(NamedTuple):
    night: date
    rate: Rate
    in_outage: bool
    url: str


@project_view()
def grid(request: HttpRequest, project: Project) -> HttpResponse:
    if project.latest_night is None:
        return render(request, "triage/nights/grid.html")
    filters = GridFilters(request.GET, project)
    nights = filters.shown
    asked = QueryDict(mutable=True)
    asked.update({name: request.GET[name] for name in TEST_FILTERS if request.GET.get(name)})
    of_tests = TestsFilters(asked, MonthRange.of_nights(nights[0], nights[-1]))
    matching = TestSelection(project, of_tests, request.user).series

    ranked = remembered_unless_filtered(
        request, project, "grid", lambda: _in_order(project, matching, filters)
    )
    page = paged(request, ranked, ROWS_A_PAGE)
    ids = list(page)
    by_id = Series.objects.select_related("test", "variant").in_bulk(ids)
    rows = grid_rows(project, [by_id[pk] for pk in ids], nights)
    chosen = {name: filters.value(name) or "" for name in ("variant", "suite")}
    counted = FailureSelection(project, in_rates=True).but(**chosen)
    columns = _columns(counted, nights)
    context = {
        "filters": filters,
        "problems": dict.fromkeys(filters.problems + of_tests.problems),
        "chosen": of_tests.cleaned_data | filters.cleaned_data,
        "narrowed": bool(asked or filters.value("category")),
        "variants": list(project.variants.values_list("name", flat=True)),
        "verdicts": VERDICTS,
        "rows": page,
        "grid": rows,
        "legend": [name for name in Category if any(name in row.categories for row in rows)],
        "columns": columns,
        # A failure of the run has no row, and must not go unseen.
        "failed_runs": nights_with(project, nights, run_failures__gt=0, **counted.place),
        "highest_rate": max(column.rate.value or 0 for column in columns),
        "months": [list(month) for _, month in groupby(nights, month_of)],
        "earlier": counted_nights(project).filter(date__lt=nights[0]).first(),
        "later": max(nights_after(project, nights[-1], filters.length), default=None),
    }
    return render(request, "triage/nights/grid.html", context)


def _in_order(project: Project, matching: QuerySet[Series], filters: GridFilters) -> Any:
    """The ids of the series to show: those that failed most, or else all that ran, by name."""
    span = filters.shown[0], filters.shown[-1]
    category = filters.value("category")
    if filters.value("passing") and not category:
        ran = Result.objects.filter(series=OuterRef("pk"), night__range=span)
        by_name = matching.filter(Exists(ran)).order_by("test__suite", "test__name", "variant__name")
        return by_name.values_list("pk", flat=True)
    failures = project.failures.listed().filter(night__range=span, series__in=matching)
    if category:
        failures = failures.filter(category=category)
    totals = failures.values_list("series").annotate(count=Count("pk"), last=Max("night"))
    return [
        series for series, *_ in totals.order_by("-last", "-count", "series").values_list("series", "count")
    ]


def _columns(counted: FailureSelection, nights: list[date]) -> list[Column]:
    """A night's page is about all its variants and suites, so a narrowed bar opens its own failures."""
    project, only = counted.project, counted.place
    rates = nightly_rates(project, nights, **only)
    in_outage = nights_with(project, nights, in_outage=True, **only)
    return [
        Column(
            night,
            rates[night],
            night in in_outage,
            counted.on(night).url if only else project.url("night", night),
        )
        for night in nights
    ]
