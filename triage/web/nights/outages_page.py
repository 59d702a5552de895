from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.figures.outages import latest_outages, outage_states
from triage.models import Project
from triage.web.access import project_view
from triage.web.failures.selection import FailureSelection
from triage.web.filters import paged

OUTAGES_A_PAGE = 25


@project_view()
def outages(request: HttpRequest, project: Project) -> HttpResponse:
    rows = paged(request, latest_outages(project), OUTAGES_A_PAGE)
    urls = (FailureSelection(project, each.first_night, each.last_night, outage=each).url for each in rows)
    states = list(zip(outage_states(project, rows), urls, strict=True))
    context = {"section": "grid", "rows": rows, "states": states}
    return render(request, "triage/nights/outages.html", context)
