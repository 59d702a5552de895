"""The tests to skip."""

import shlex

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.inbox import skipping
from triage.inbox.skip_forms import NAMES, likely_form
from triage.models import Project
from triage.web.access import project_view
from triage.web.filters import paged
from triage.web.rates.list_filters import SkipFilters

PAGE_SIZE = 50


@project_view()
def skip_list(request: HttpRequest, project: Project) -> HttpResponse:
    filters = SkipFilters(request.GET, project)
    variant, suite = filters.scope
    rows = skipping.skip_list(
        project, filters.value("verdict"), variant, suite, filters.least_rate, filters.night_count
    )
    forms = {NAMES, *(likely_form(each.series.test.suite, each.series.test.name) for each in rows)}
    written = {form.name: skipping.written_as(form, project, rows, bool(suite)) for form in forms}
    context = {
        "section": "tests",
        "view": "skip_list",
        "filters": filters,
        "written": written,
        "go_flag": f"-skip {shlex.quote(written['go'].lines[0])}" if "go" in written else "",
        "rows": paged(request, rows, PAGE_SIZE),
    }
    return render(request, "triage/inbox/skip_list.html", context)
