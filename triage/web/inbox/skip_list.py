"""The tests to skip."""

import shlex

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.inbox.skipping import SKIPPED_VERDICTS, go_skip_pattern, names_of, namesakes, series_to_skip
from triage.models import Project
from triage.web.access import project_view
from triage.web.filters import paged

PAGE_SIZE = 50


class SkipForm(forms.Form):
    verdict = forms.ChoiceField(
        required=False,
        choices=[("", "Broken and flaky"), *((name, f"Only {name}") for name in SKIPPED_VERDICTS)],
    )

    def __init__(self, request: HttpRequest, project: Project) -> None:
        super().__init__(request.GET)
        suites = project.tests.order_by("suite").values_list("suite", "suite").distinct()
        self.fields["variant"] = forms.ModelChoiceField(
            project.variants.all(), required=False, empty_label="Any"
        )
        self.fields["suite"] = forms.ChoiceField(required=False, choices=[("", "All"), *suites])


@project_view()
def skip_list(request: HttpRequest, project: Project) -> HttpResponse:
    form = SkipForm(request, project)
    form.is_valid()
    chosen = form.cleaned_data
    verdicts = [chosen["verdict"]] if chosen.get("verdict") else SKIPPED_VERDICTS
    series = series_to_skip(project, verdicts, chosen.get("variant"), chosen.get("suite", ""))
    names = names_of(series)
    pattern = go_skip_pattern(names)
    context = {
        "section": "tests",
        "form": form,
        "filtered": any(chosen.values()),
        "names": names,
        "go_flag": pattern and f"-skip {shlex.quote(pattern)}",
        "namesakes": [] if chosen.get("suite") else namesakes(project, series),
        "rows": paged(request, series, PAGE_SIZE),
    }
    return render(request, "triage/inbox/skip_list.html", context)
