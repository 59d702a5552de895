"""The heat map of tests by months."""

from itertools import islice
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

from triage.figures import tallies
from triage.figures.monthly import added_up
from triage.figures.remembered import remembered
from triage.models import Project, Series
from triage.models.tests import VERDICTS
from triage.web.access import project_view
from triage.web.filters import paged, remembered_unless_filtered
from triage.web.rates.charts import margin_chart
from triage.web.rates.downloads import rates_download
from triage.web.rates.filters import ORDERS, TestsFilters, history_of
from triage.web.rates.heat_map import TEST_SCALE, HeatMap
from triage.web.rates.selection import TestSelection

ROWS_A_PAGE = 40
# Past this, the suite is typed instead of picked.
MOST_SUITES_TO_PICK = 500


@project_view()
def tests(request: HttpRequest, project: Project) -> HttpResponseBase:
    history = history_of(project)
    if history is None:
        return render(request, "triage/rates/tests.html")
    filters = TestsFilters(request.GET, history, teams_of=project)
    selection = TestSelection(project, filters, request.user)
    if request.GET.get("format") == "csv":
        return rates_download(project, selection.series, filters, filters.value("category") or "")

    counts = selection.verdict_counts()
    total = sum(counts.values())
    verdict = filters.value("verdict")
    rows = paged(request, range(counts.get(verdict, 0) if verdict else total), ROWS_A_PAGE)
    wanted = islice(selection.in_order(), rows[0], rows[-1] + 1) if rows else ()
    ids = remembered_unless_filtered(request, project, ("tests", rows.number), lambda: list(wanted))
    suites = project.tests.order_by("suite").values_list("suite", flat=True).distinct()
    suite_names = remembered(project, "suites", lambda: list(suites[: MOST_SUITES_TO_PICK + 1]))
    context = {
        "filters": filters,
        "rows": rows,
        **_heat_map(project, selection, ids),
        "total": total,
        "orders": ORDERS,
        "verdicts": [(name, counts.get(name, 0)) for name in VERDICTS],
        "suites": suite_names,
        "type_suite": len(suite_names) > MOST_SUITES_TO_PICK,
        "variants": list(project.variants.values_list("name", flat=True)),
    }
    return render(request, "triage/rates/tests.html", context)


def _heat_map(project: Project, selection: TestSelection, ids: list[int]) -> dict[str, Any]:
    if not ids:
        return {}
    filters = selection.filters
    series = Series.objects.select_related("test", "variant").in_bulk(ids)
    months = selection.figures.months(ids, filters.span)
    heat_map = HeatMap(filters.span, filters.ranking_span, TEST_SCALE)
    kept, category = filters.kept(), filters.value("category") or ""
    for pk in ids:
        url = project.url("test", series[pk].test_id, **kept)
        of_variant = project.url(
            "test", series[pk].test_id, **kept, variant=series[pk].variant.name, category=category
        )
        month_url = of_variant + "&month={month}#failures"
        heat_map.add(series[pk].test.name, url, months[pk], month_url, series[pk])
    together = added_up(list(months.values()))
    return {
        "heat_map": heat_map,
        "figure": margin_chart(together, filters.counted(project, series=tuple(ids), category=category)),
        "failures": tallies.total(together.values()).categories,
    }
