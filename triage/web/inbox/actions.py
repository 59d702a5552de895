"""Snoozing, assigning and noting, for one row of the inbox or many."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from triage.decisions import signatures as decisions
from triage.decisions.owners import maintainers_of
from triage.decisions.signatures import Subjects
from triage.figures.outages import row_title
from triage.lib.errors import BadInput
from triage.models import Project, Signature
from triage.models.decisions import MAX_NOTE_LENGTH
from triage.web.access import View, project_view
from triage.web.redirects import redirect_back


def _row_action(act: Callable[[Any, Project, Subjects], str]) -> View:
    """`act` gets the posted signatures and clusters, and returns what to tell the maintainer."""

    @project_view()
    @require_POST
    @wraps(act)
    def view(request: HttpRequest, project: Project) -> HttpResponse:
        try:
            messages.success(request, act(request, project, _posted(request, project)))
        except BadInput as error:
            messages.error(request, f"Nothing changed. {error}")
        return redirect_back(request, project.get_absolute_url())

    return view


@_row_action
def snooze(request: Any, project: Project, subjects: Subjects) -> str:
    field = forms.TypedChoiceField(choices=decisions.SNOOZE_CHOICES, coerce=int)
    days = _cleaned(field, request.POST.get("days"), "Choose how long to snooze for.")
    decisions.snooze(project, subjects, days, request.user)
    return f"Snoozed {_named(subjects)} {dict(decisions.SNOOZE_CHOICES)[days].lower()}."


@_row_action
def end_snooze(request: Any, project: Project, subjects: Subjects) -> str:
    decisions.end_snooze(subjects)
    return f"Ended the snooze of {_named(subjects)}."


@_row_action
def assign(request: Any, project: Project, subjects: Subjects) -> str:
    field = forms.ModelChoiceField(maintainers_of(project), required=False)
    user = _cleaned(field, request.POST.get("user"), "Choose one of the project's maintainers.")
    decisions.assign(subjects, user, request.user)
    return f"Assigned {_named(subjects)} to {user or 'nobody'}."


@_row_action
def add_note(request: Any, project: Project, subjects: Subjects) -> str:
    typed = request.POST.get("text", "").replace("\r\n", "\n")
    problem = f"A note needs 1 to {MAX_NOTE_LENGTH:,} characters of text."
    decisions.add_note(
        subjects, _cleaned(forms.CharField(max_length=MAX_NOTE_LENGTH), typed, problem), request.user
    )
    return f"Added a note to {_named(subjects)}."


@project_view()
@require_POST
def delete_note(request: Any, project: Project, pk: int) -> HttpResponse:
    if not decisions.delete_note(project, pk, request.user):
        raise Http404
    messages.success(request, "Deleted the note.")
    return redirect_back(request, project.get_absolute_url())


def _posted(request: HttpRequest, project: Project) -> Subjects:
    problem = "Choose one or more of this project's signatures."
    field = forms.IntegerField(min_value=1, max_value=2**63 - 1)
    ids = {_cleaned(field, value, problem) for value in request.POST.getlist("signature")}
    signatures = list(project.signatures.filter(pk__in=ids))
    subjects = decisions.subjects_of(project, signatures, request.POST.getlist("cluster"))
    if not subjects or len(signatures) < len(ids):
        raise BadInput(problem)
    return subjects


def _cleaned(field: forms.Field, value: str | None, problem: str) -> Any:
    try:
        return field.clean(value)
    except ValidationError as error:
        raise BadInput(problem) from error


def _named(subjects: Subjects) -> str:
    kind = "signatures" if all(isinstance(each, Signature) for each in subjects) else "rows"
    if len(subjects) > 1:
        return f"{len(subjects)} {kind}"
    return f"“{row_title(subjects[0]) if isinstance(subjects[0], Signature) else subjects[0]}”"
