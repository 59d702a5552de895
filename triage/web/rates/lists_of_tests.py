"""The flakiest tests, and those that are switched off."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.inbox.skipping import flakiest
from triage.inbox.switched_off import switched_off
from triage.models import Project
from triage.web.access import project_view
from triage.web.filters import paged
from triage.web.rates.list_filters import ScopeFilters, WindowFilters
from triage.web.rates.recent import recent_marks

ROWS_A_PAGE = 40


@project_view()
def flakiest_tests(request: HttpRequest, project: Project) -> HttpResponse:
    filters = WindowFilters(request.GET, project)
    rows = paged(request, flakiest(project, *filters.scope, filters.night_count), ROWS_A_PAGE)
    marked = [
        (row, [each for each in recent_marks(row.series) if each.night >= row.first and not each.outage_id])
        for row in rows
    ]
    context = {"section": "tests", "view": "flakiest", "filters": filters, "rows": rows, "marked": marked}
    return render(request, "triage/rates/flakiest.html", context)


@project_view()
def switched_off_tests(request: HttpRequest, project: Project) -> HttpResponse:
    filters = ScopeFilters(request.GET, project)
    found = switched_off(project, *filters.scope)
    context = {
        "section": "tests",
        "view": "switched_off",
        "filters": filters,
        "rows": paged(request, found, ROWS_A_PAGE),
        "to_switch_on": len({row.series.test_id for row in found if row.can_switch_on}),
    }
    return render(request, "triage/rates/switched_off.html", context)
