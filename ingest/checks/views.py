from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from ingest.checks.files import check_sent_files
from ingest.uploads.forms import SeveralFilesField
from triage.checks import check_results
from triage.checks.markdown import as_markdown
from triage.demo.results import made_up_pull_request
from triage.lib.errors import BadInput
from triage.models import Project, Role
from triage.models.projects import DEFAULT_VARIANT
from triage.web.access import project_view

MOST_SHOWN = 200  # in each list


class CheckForm(forms.Form):
    results = SeveralFilesField(
        label="Report",
        allow_empty_file=True,
        help_text="Drop the files here, in any format that an upload takes. Together they are one run.",
    )

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        names = list(project.variants.values_list("name", flat=True))
        if len(names) > 1:
            unnamed = DEFAULT_VARIANT if DEFAULT_VARIANT in names else "All variants"
            choices = [("", unnamed), *((name, name) for name in names if name != DEFAULT_VARIANT)]
            self.fields["variant"] = forms.ChoiceField(label="Compare with", choices=choices, required=False)


@project_view(Role.VIEWER, to_change=Role.VIEWER)
def check_page(request: HttpRequest, project: Project) -> HttpResponse:
    form = CheckForm(project, request.POST, request.FILES) if request.method == "POST" else CheckForm(project)
    context: dict[str, Any] = {"form": form, "most_shown": MOST_SHOWN}
    if project.made_up and "example" in request.GET and not form.is_bound:
        check = check_results(project, [made_up_pull_request()], "GA")
        context |= {"check": check, "markdown": as_markdown(check)}
    elif form.is_valid():
        try:
            check = check_sent_files(
                project, form.cleaned_data["results"], form.cleaned_data.get("variant", "")
            )
            context |= {"check": check, "markdown": as_markdown(check)}
        except BadInput as error:
            form.add_error("results", str(error))
    return render(request, "ingest/check.html", context)
