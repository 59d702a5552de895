"""Making corrections."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from triage.classify.categories import label_name
from triage.models import Failure, Project, Signature
from triage.teaching import corrections
from triage.teaching.choices import LABEL_CHOICES, parse_label
from triage.web.access import project_view
from triage.web.redirects import redirect_back
from triage.web.signatures.feedback import report_change


class CorrectionForm(forms.Form):
    label = forms.ChoiceField(choices=LABEL_CHOICES)
    signature = forms.TypedMultipleChoiceField(coerce=int, required=False)
    failure = forms.IntegerField(required=False)

    def __init__(self, request: HttpRequest, project: Project) -> None:
        super().__init__(request.POST)
        self.fields["signature"].choices = project.signatures.values_list("pk", "key")  # type: ignore[attr-defined]
        self.project = project

    def targets(self) -> list[Failure | Signature]:
        if failure_id := self.cleaned_data["failure"]:
            return list(self.project.failures.filter(pk=failure_id))
        return list(self.project.signatures.filter(pk__in=self.cleaned_data["signature"]))


@project_view()
@require_POST
def correct(request: HttpRequest, project: Project) -> HttpResponse:
    back = redirect_back(request, project.url("unknown"))
    form = CorrectionForm(request, project)
    targets = form.targets() if form.is_valid() else []
    if not targets:
        missing = "a category" if "label" in form.errors else "a failure or signature of this project"
        messages.error(request, f"Nothing was corrected. Choose {missing}.")
        return back
    category, cause = parse_label(form.cleaned_data["label"])
    with project.locked():
        for target in targets:
            corrections.correct(
                project,
                category=category,
                cause=cause,
                failure=target if isinstance(target, Failure) else None,
                signature=target if isinstance(target, Signature) else None,
                user=request.user,
            )
    report_change(request, project, f"Corrected {_named(targets)} to {label_name(category, cause)}.")
    return back


def _named(targets: list[Failure | Signature]) -> str:
    if len(targets) > 1:
        return f"{len(targets)} signatures"
    return "one failure" if isinstance(targets[0], Failure) else f"“{targets[0]}”"
