from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import render

from triage.lib.dates import month_of
from triage.models import Project
from triage.models.failures import CATEGORY_CHOICES
from triage.models.faults import Fault
from triage.tickets.failure_rows import FAILURE_COLUMNS, failure_rows
from triage.web.access import project_view
from triage.web.downloads import csv_download
from triage.web.failures.selection import FailureSelection
from triage.web.filters import AddressFilters, paged
from triage.web.nights.filters import night_field
from triage.web.rates.filters import month_field

FAILURES_A_PAGE = 20


class FailureFilters(AddressFilters):
    """Reads a `FailureSelection` back from its address."""

    first = night_field("From")
    last = night_field("To")
    month = month_field("Month")  # in place of those two
    suite = forms.CharField(required=False, strip=False)
    no_suite = forms.BooleanField(required=False)
    variant = forms.CharField(required=False)
    category = forms.ChoiceField(choices=CATEGORY_CHOICES, required=False)
    fault = forms.ChoiceField(choices=[(each, each) for each in Fault], required=False)
    series = forms.RegexField(r"^\d{1,18}(,\d{1,18}){0,99}$", required=False)
    in_rates = forms.BooleanField(required=False)
    outages = forms.ChoiceField(choices=[("in", "in"), ("out", "out")], required=False)
    part = forms.CharField(required=False, strip=False)

    def __init__(self, query: QueryDict, project: Project) -> None:
        super().__init__(query)
        self.project = project
        self.fields["test"] = forms.ModelChoiceField(project.tests.all(), required=False)
        self.fields["outage"] = forms.ModelChoiceField(project.outages.all(), required=False)
        self.fields["signature"] = forms.ModelChoiceField(
            project.signatures.all(), to_field_name="key", required=False
        )
        self.offer_teams(project)
        self.full_clean()

    @property
    def selection(self) -> FailureSelection:
        chosen: dict[str, Any] = self.cleaned_data | {"team": self.chosen_team}
        chosen["series"] = tuple(map(int, chosen["series"].split(","))) if chosen.get("series") else ()
        month = chosen.pop("month", None)
        selection = FailureSelection(self.project, **chosen)
        return selection.in_month(month_of(month)) if month else selection


@project_view()
def failures(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = FailureFilters(request.GET, project)
    selection = filters.selection
    found = selection.failures.order_by("-night", "suite", "test__name", "pk")
    if request.GET.get("format") == "csv":
        return csv_download(f"{project.slug}-failures.csv", FAILURE_COLUMNS, failure_rows(project, found))
    context = {
        "section": "tests" if selection.test or selection.series else "trends",
        "filters": filters,
        "selection": selection,
        "rows": paged(request, found.to_show(), FAILURES_A_PAGE),
    }
    return render(request, "triage/failures.html", context)
