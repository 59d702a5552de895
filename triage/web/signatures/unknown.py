"""The queue of signatures that nothing has labelled."""

from django.db.models import OuterRef, Subquery, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.models import Failure, Project, Signature
from triage.teaching.suggestions import suggestions_for, unknown_signatures
from triage.web.access import project_view
from triage.web.filters import paged

SIGNATURES_A_PAGE = 20


@project_view()
def unknown(request: HttpRequest, project: Project) -> HttpResponse:
    queue = unknown_signatures(project)
    rows = paged(request, queue, SIGNATURES_A_PAGE)
    signatures = list(rows)
    latest = (
        Failure.objects.listed()
        .so_far()
        .filter(signature=OuterRef("pk"))
        .order_by("-night", "-pk")
        .values("pk")[:1]
    )
    shown = Signature.objects.filter(pk__in=[each.pk for each in signatures])
    failures = Failure.objects.filter(pk__in=shown.values(latest=Subquery(latest)))
    examples = {
        each.signature_id: each for each in failures.select_related("test", "message").defer("message__text")
    }
    suggestions = suggestions_for(project, signatures) if signatures else []
    context = {
        "rows": rows,
        "entries": [
            (each, examples.get(each.pk), hint) for each, hint in zip(signatures, suggestions, strict=True)
        ],
        "unknown_failures": queue.aggregate(total=Sum("failure_count", default=0))["total"],
        "all_failures": project.signatures.aggregate(total=Sum("failure_count", default=0))["total"],
    }
    return render(request, "triage/signatures/unknown.html", context)
