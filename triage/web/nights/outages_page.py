from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.models import Project
from triage.web.access import project_view

OUTAGES_A_PAGE = 25


@project_view()
def outages(request: HttpRequest, project: Project) -> HttpResponse:
    latest_first = project.outages.select_related("signature").order_by("-last_night", "-test_count", "pk")
    rows = Paginator(latest_first, OUTAGES_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "triage/nights/outages.html", {"section": "grid", "rows": rows})
