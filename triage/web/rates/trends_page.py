"""The whole project by month: by category, by suite, and in hours lost."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.decisions.owners import Ownership
from triage.figures.monthly import MonthlyFigures, Months, figures_of_tests, project_figures
from triage.figures.tallies import total
from triage.figures.time_lost import seconds_lost
from triage.models import Project
from triage.web.access import project_view
from triage.web.failures.selection import FailureSelection
from triage.web.filters import paged, remembered_unless_filtered
from triage.web.rates.charts import highest_rate, hours_chart, rate_chart
from triage.web.rates.faults import by_fault
from triage.web.rates.filters import SpanFilters, history_of
from triage.web.rates.heat_map import SUITE_SCALE, HeatMap

SUITES_A_PAGE = 15
SECONDS_AN_HOUR = 3600


@project_view()
def trends(request: HttpRequest, project: Project) -> HttpResponse:
    history = history_of(project)
    if history is None:
        return render(request, "triage/rates/trends.html")
    filters = SpanFilters(request.GET, history, teams_of=project)
    share = Ownership(project, team=filters.chosen_team) if filters.chosen_team else None
    chosen = filters.value("variant"), filters.without_outages
    whole, suites = figures_of_tests(share.tests, *chosen) if share else project_figures(project, *chosen)
    months = whole.months([project.pk], filters.span)[project.pk]
    with_data = [(start, month) for start, month in months.items() if month.runs]
    all_months = total(months.values())
    counted = filters.counted(project, in_rates=True)
    context = {
        "counted": counted,
        "filters": filters,
        "variants": list(project.variants.values_list("name", flat=True)),
        "months": months,
        "latest_months": with_data[:-3:-1],
        "rate": all_months.rate,
        "categories": all_months.categories,
        "figure": rate_chart(months, counted, highest_rate(months), height=320),
        **by_fault(request, counted, months, filters, share),
        **_time_lost(whole, months, filters, counted),
        **_by_suite(request, counted, suites, filters),
    }
    return render(request, "triage/rates/trends.html", context)


def _time_lost(
    whole: MonthlyFigures, months: Months, filters: SpanFilters, counted: FailureSelection
) -> dict[str, Any]:
    seconds = seconds_lost(whole, filters.span)
    hours = {category: (seconds[category] / SECONDS_AN_HOUR).tolist() for category in seconds.columns}
    by_month = seconds.sum(axis=1).tolist()
    return {
        "seconds_lost": sum(by_month),
        "lost_by_month": [
            (start, month, lost, counted.in_month(start).url)
            for (start, month), lost in zip(months.items(), by_month, strict=True)
        ],
        "lost_by_category": sorted(seconds.sum().to_dict().items(), key=lambda item: -item[1]),
        "hours_figure": hours_chart(months, counted, hours, height=240),
    }


def _by_suite(
    request: HttpRequest, counted: FailureSelection, suites: MonthlyFigures, filters: SpanFilters
) -> dict[str, Any]:
    names = remembered_unless_filtered(request, counted.project, "trends", lambda: _in_order(suites, filters))
    rows = paged(request, names, SUITES_A_PAGE)
    heat_map = HeatMap(filters.span, filters.ranking_span, SUITE_SCALE)
    for suite, months in suites.months(list(rows), filters.span).items():
        narrowed = {"suite": suite} | {name: filters.value(name) for name in ("variant", "outages", "team")}
        month_url = counted.but(suite=suite, no_suite=not suite, first=None, last=None).url + "&month={month}"
        heat_map.add(suite, counted.project.url("tests", **filters.kept() | narrowed), months, month_url)
    return {"rows": rows, "heat_map": heat_map}


def _in_order(suites: MonthlyFigures, filters: SpanFilters) -> list[str]:
    shown = suites.counts.filter(month__range=filters.span.bounds)
    by_name = shown.order_by("suite").values_list("suite", flat=True).distinct()
    return list(dict.fromkeys([*suites.worst_first(filters.ranking_span), *by_name]))
