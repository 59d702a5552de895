from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from triage.figures.clusters import named_clusters
from triage.figures.outages import row_title
from triage.lib.errors import BadInput
from triage.lib.wording import counted
from triage.models import Project, Signature
from triage.tickets import linking
from triage.tickets.models import Link
from triage.web.access import project_view
from triage.web.redirects import redirect_back
from triage.web.tickets.parameters import all_or_404, optional_or_404


@project_view()
@require_POST
def link(request: HttpRequest, project: Project) -> HttpResponse:
    signatures: list[Signature | None] = [
        *all_or_404(project.signatures.all(), request.POST.getlist("signature"))
    ]
    test = optional_or_404(project.tests.all(), request.POST.get("test"))
    if "draft" in request.POST:  # the panel's other button
        chosen = {name: request.POST.get(name) for name in ("signature", "test")}
        return redirect(project.url("tickets:draft", **chosen))
    try:
        clusters = named_clusters(project, request.POST.getlist("cluster"))
        together = linking.cluster_targets(project, clusters)
        targets = [(signature, test) for signature in signatures or ([] if clusters else [None])]
        reference = request.POST.get("reference", "")
        links = linking.link_many(project, reference, [*targets, *together], user=request.user)
    except BadInput as error:
        messages.error(request, str(error))
    else:
        counts = {"signature": len(signatures), "test": len(together)}
        several = " and ".join(counted(count, word) for word, count in counts.items() if count)
        whole = None if links[0].test else links[0].signature
        covered = several if links[1:] else f"“{row_title(whole)}”" if whole else links[0].target
        messages.success(request, f"Linked {links[0].ticket} to {covered}.")
    return redirect_back(request, project.url("tickets:list"))


@project_view()
@require_POST
def unlink(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    row = get_object_or_404(Link, ticket__project=project, pk=pk)
    linking.unlink(row, user=request.user)
    messages.success(request, f"Unlinked {row.ticket} from {row.target}.")
    return redirect_back(request, row.ticket.get_absolute_url())


@project_view()
@require_POST
def restore(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    row = linking.restore(get_object_or_404(Link, ticket__project=project, pk=pk), user=request.user)
    messages.success(request, f"Linked {row.ticket} to {row.target} again.")
    return redirect_back(request, row.ticket.get_absolute_url())
