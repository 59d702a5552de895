from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from triage.lib.wording import counted
from triage.models import Project
from triage.tickets.discovery import pending
from triage.tickets.linking import accept
from triage.web.access import project_view
from triage.web.filters import paged
from triage.web.tickets.parameters import ids_in

PAGE_SIZE = 200


@project_view()
def suggestion_list(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        _decide(request, project)
        return redirect("tickets:suggestions", project.slug)
    suggestions = pending(project).select_related("ticket", "signature", "test").defer("ticket__body")
    context = {
        "section": "tickets:list",
        "rows": paged(request, suggestions.order_by("-ticket", "pk"), PAGE_SIZE),
        "totals": suggestions.aggregate(
            all=Count("pk"), exact=Count("pk", filter=Q(exact=True)), last=Max("pk")
        ),
        "has_tracker": project.trackers.exists(),
    }
    return render(request, "tickets/suggestions.html", context)


def _decide(request: HttpRequest, project: Project) -> None:
    action, chosen = request.POST.get("action"), pending(project).select_related("ticket")
    if action in ("accept_all", "accept_exact"):
        # Not those that a sync has added since the page was drawn.
        chosen = chosen.filter(pk__lte=max(ids_in(request.POST.getlist("last")), default=0))
        chosen = chosen.filter(exact=True) if action == "accept_exact" else chosen
    else:
        chosen = chosen.filter(pk__in=ids_in(request.POST.getlist("suggestion")))
    if not chosen.exists():
        messages.warning(request, "No suggestion was selected.")
    elif action == "dismiss":
        count = chosen.update(dismissed=True)
        messages.success(request, f"Dismissed {counted(count, 'suggestion')}.")
    else:
        count = len(accept(project, chosen, user=request.user))
        messages.success(request, f"Made {counted(count, 'link')}.")
