"""Merging the history of a renamed test."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from triage.decisions.renames import merge_candidates, merge_tests, unmerge_test, with_nights
from triage.lib.errors import BadInput
from triage.models import Project, Role, Test
from triage.web.access import project_view

RECOUNTING = "Rates and verdicts follow in a moment."


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=500)


@project_view(Role.ADMIN)
def merge_test(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    test = get_object_or_404(with_nights(project.tests.all()), pk=pk)
    if request.method == "POST":
        return _merge(request, project, test)
    if test.merged_into_id:
        return redirect("merge_test", project.slug, test.merged_into_id)
    form = SearchForm(request.GET)
    search = form.cleaned_data["q"] if form.is_valid() else ""
    context = {
        "section": "tests",
        "test": test,
        "search": search,
        "candidates": merge_candidates(test, search),
        "former_names": test.former_names.select_related("merged_by").order_by("suite", "name"),
    }
    return render(request, "triage/inbox/merge_test.html", context)


def _merge(request: Any, project: Project, test: Test) -> HttpResponse:
    field = forms.ModelChoiceField(project.tests.all())
    try:
        former, test = merge_tests(project, test, field.clean(request.POST.get("other")), request.user)
    except forms.ValidationError:
        messages.error(request, "Choose the test to merge it with.")
    except BadInput as error:
        messages.error(request, str(error))
    else:
        messages.success(
            request, f"{former} ({former.suite}) now counts as {test} ({test.suite}). {RECOUNTING}"
        )
    return redirect("merge_test", project.slug, test.pk)


@project_view(Role.ADMIN)
@require_POST
def unmerge(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    former = get_object_or_404(project.tests, pk=pk)
    kept = former.merged_into_id or former.pk
    try:
        unmerge_test(project, former)
    except BadInput as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"{former} has its own history again. {RECOUNTING}")
    return redirect("merge_test", project.slug, kept)
