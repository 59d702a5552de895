"""The tests that single people own."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from triage.decisions.owners import count_covered, maintainers_of
from triage.models import Owner, Project, Role
from triage.web.access import project_view
from triage.web.filters import paged

PAGE_SIZE = 25


class OwnerForm(forms.ModelForm):
    class Meta:
        model = Owner
        fields = ["user", "suite", "name"]
        labels = {"user": "Owner"}
        help_texts = {
            "suite": "Empty for every suite.",
            "name": "Empty for every test. * stands for any text.",
        }
        widgets = {
            "suite": forms.TextInput({"placeholder": "compute", "list": "suites"}),
            "name": forms.TextInput({"placeholder": "TestAccComputeDisk*"}),
        }

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(instance=Owner(project=project), **kwargs)
        self.fields["user"].queryset = maintainers_of(project)  # type: ignore[attr-defined]


@project_view(Role.MAINTAINER)
def owners(request: HttpRequest, project: Project) -> HttpResponse:
    form = OwnerForm(
        project, data=request.POST if request.method == "POST" else None, initial={"user": request.user.pk}
    )
    if form.is_valid():
        owner, _ = project.owners.get_or_create(**form.cleaned_data)
        messages.success(request, f"{owner}.")
        return redirect("owners", project.slug)
    rows = paged(request, project.owners.select_related("user"), PAGE_SIZE)
    context = {
        "section": "teams",
        "form": form,
        "rows": rows,
        "counted": count_covered(project, list(rows)),
        "suites": project.tests.order_by("suite").values_list("suite", flat=True).distinct(),
    }
    return render(request, "triage/teams/owners.html", context)


@project_view(Role.MAINTAINER)
@require_POST
def delete_owner(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    owner = get_object_or_404(project.owners, pk=pk)
    owner.delete()
    messages.success(request, f"Removed: {owner}.")
    return redirect("owners", project.slug)
