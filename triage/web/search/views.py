"""The results page. A text too long for an address is posted, which changes nothing."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.models import Project, Role
from triage.record.text import storable
from triage.search.facts import FactFilters, suggestions
from triage.search.results import Search
from triage.search.text import LONGEST_QUERY, marked
from triage.web.access import project_view
from triage.web.filters import AddressFilters, paged

PAGE_SIZE, POSTED_PAGE_SIZE = 20, 200  # the pager's links cannot carry a posted text
PREVIEW_SIZE, TESTS_SHOWN, MOST_TESTS = 5, 3, 200


class SearchForm(AddressFilters):
    q = forms.CharField(label="Search", required=False, max_length=LONGEST_QUERY)
    resource = forms.CharField(label="Resource", required=False, max_length=200)
    zone = forms.CharField(label="Zone or region", required=False, max_length=200)
    error_code = forms.CharField(label="Error code", required=False, max_length=200)

    def __init__(self, request: HttpRequest) -> None:
        given = request.POST or request.GET
        # Django refuses a NUL, which a pasted log may have.
        super().__init__({name: storable(given.get(name, "")) for name in self.base_fields})
        self.full_clean()

    def search(self, project: Project) -> Search:
        filters = FactFilters(*(self.value(name) or "" for name in FactFilters._fields))
        return Search(project, self.value("q") or "", filters)


@project_view(to_change=Role.VIEWER)
def in_project(request: HttpRequest, project: Project) -> HttpResponse:
    form = SearchForm(request)
    search = form.search(project)
    suggested = suggestions(search.unfiltered if form.value("q") else project.failures.listed())
    context = {
        "filters": form,
        "search_text": form.value("q"),
        "fact_fields": [(form[name], values) for name, values in suggested.items()],
        "narrowed": any(map(form.value, suggested)),
        "results": _results(request, search, POSTED_PAGE_SIZE if request.POST else PAGE_SIZE),
    }
    return render(request, "triage/search/results.html", context)


@login_not_required
def everywhere(request: HttpRequest) -> HttpResponse:
    """For the pages that belong to no project."""
    projects = list(Project.objects.visible_to(request.user))
    if not projects and not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    form = SearchForm(request)
    found = [_results(request, form.search(project), PREVIEW_SIZE) for project in projects]
    context = {
        "filters": form,
        "search_text": form.value("q"),
        "projects": projects,
        "found": [each for each in found if each["shown"] or each["never_failed"]],
    }
    return render(request, "triage/search/everywhere.html", context)


def _results(request: HttpRequest, search: Search, page_size: int) -> dict[str, Any]:
    phrases, rows = search.match.phrases, paged(request, search.hits, page_size)
    shown = []
    for hit in rows:
        tests = [(each, marked(each.name or "", phrases)) for each in hit.matching.tests[:MOST_TESTS]]
        suites = dict.fromkeys(each.suite for each in hit.matching.by_test)
        shown.append(
            {
                "hit": hit,
                "title": marked(hit.signature.title, phrases),
                "sample": search.sample(hit),
                "tests": tests[:TESTS_SHOWN],
                "more_tests": tests[TESTS_SHOWN:],
                "unlisted": len(hit.matching.tests) - len(tests),
                "suites": [marked(suite, phrases) for suite in suites],
            }
        )
    return {
        "project": search.project,
        "rows": rows,
        "shown": shown,
        "failures": sum(hit.matching.failures for hit in search.hits),
        "words_apart": len(phrases) > 1,
        "never_failed": search.tests_without_failures(),
    }
