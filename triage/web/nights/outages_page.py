from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.figures.outages import latest_outages, outage_states
from triage.models import Project
from triage.web.access import project_view
from triage.web.filters import paged

OUTAGES_A_PAGE = 25


@project_view()
def outages(request: HttpRequest, project: Project) -> HttpResponse:
    rows = paged(request, latest_outages(project), OUTAGES_A_PAGE)
    context = {"section": "grid", "rows": rows, "states": outage_states(project, rows)}
    return render(request, "triage/nights/outages.html", context)
