"""The action that links a ticket from the admin's lists of tests and signatures."""

from collections import defaultdict
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from triage.lib.errors import BadInput
from triage.models import Project, Signature, Test
from triage.tickets.admin.access import projects_of
from triage.tickets.linking import link_many
from triage.tickets.references import EXAMPLES

MAX_ROWS = 500


@admin.action(description="Link a ticket to the selected %(verbose_name_plural)s")
def link_a_ticket(
    model_admin: admin.ModelAdmin, request: HttpRequest, rows: QuerySet[Any]
) -> HttpResponse | None:
    if (
        not request.user.has_perm("tickets.add_link")
        or rows.exclude(project__in=projects_of(request)).exists()
    ):
        raise PermissionDenied
    if rows.count() > MAX_ROWS:
        messages.error(request, f"Select at most {MAX_ROWS}, or link the signature that they share.")
        return None
    error = ""
    if "reference" in request.POST:
        try:
            _link(request, rows)
        except BadInput as problem:
            error = str(problem)
        else:
            messages.success(request, f"Linked the ticket to {len(rows)} selected.")
            return None
    context = {"title": "Link a ticket", "rows": rows, "error": error, "examples": EXAMPLES}
    return TemplateResponse(
        request, "admin/tickets/link.html", model_admin.admin_site.each_context(request) | context
    )


@transaction.atomic
def _link(request: HttpRequest, rows: QuerySet[Any]) -> None:
    targets: dict[Project, list[tuple[Signature | None, Test | None]]] = defaultdict(list)
    for row in rows.select_related("project"):
        targets[row.project].append((None, row) if isinstance(row, Test) else (row, None))
    for project, its_targets in targets.items():
        link_many(project, request.POST["reference"], its_targets, user=request.user)
