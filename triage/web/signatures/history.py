"""Who taught what and when, and taking it back."""

from collections.abc import Mapping
from typing import NamedTuple

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from triage.models import Correction, Merge, Project, ProjectRule, Role, Split
from triage.teaching import undoing
from triage.teaching.undoing import AnyOverride
from triage.web.access import project_view
from triage.web.filters import paged
from triage.web.redirects import redirect_back
from triage.web.signatures.feedback import report_change

ENTRIES_A_PAGE, MOST_ENTRIES = 50, 1000


class Kind(NamedTuple):
    name: str
    role: Role  # to undo one
    related: tuple[str, ...]


KINDS: dict[type[AnyOverride], Kind] = {
    Correction: Kind("correction", Role.MAINTAINER, ("signature", "test")),
    ProjectRule: Kind("rule", Role.ADMIN, ()),
    Merge: Kind("merge", Role.ADMIN, ("signature", "target")),
    Split: Kind("split", Role.ADMIN, ("signature",)),
}


def entries(
    project: Project, wanted: Mapping[type[AnyOverride], Q], count: int
) -> list[tuple[Kind, AnyOverride]]:
    """The latest overrides of these kinds, for triage/signatures/override.html."""
    found = [
        (KINDS[model], override)
        for model, condition in wanted.items()
        for override in model.objects.filter(condition, project=project)
        .select_related("created_by", "undone_by", *KINDS[model].related)
        .order_by("-created_at", "-pk")[:count]
    ]
    return sorted(found, key=lambda entry: entry[1].created_at, reverse=True)[:count]


@project_view(Role.MAINTAINER)
def history(request: HttpRequest, project: Project) -> HttpResponse:
    overrides = entries(project, dict.fromkeys(KINDS, Q()), MOST_ENTRIES)
    rows = paged(request, overrides, ENTRIES_A_PAGE)
    return render(request, "triage/signatures/history.html", {"section": "rules", "rows": rows})


@project_view()
@require_POST
def undo(request: HttpRequest, project: Project, kind: str, override_id: int) -> HttpResponse:
    model = next((model for model in KINDS if KINDS[model].name == kind), None)
    if model is None:
        raise Http404
    override: AnyOverride = get_object_or_404(model.objects.filter(project=project), pk=override_id)
    if vars(request)["role"] < KINDS[model].role:
        raise PermissionDenied(f"Undoing a {kind} needs the admin role in {project}.")
    if undoing.undo(override, request.user):
        report_change(request, project, "Removed the rule." if kind == "rule" else f"Undid the {kind}.")
    else:
        messages.info(request, f"This {kind} was undone already.")
    return redirect_back(request, project.url("teaching_history"))
