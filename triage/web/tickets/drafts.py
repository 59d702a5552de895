from datetime import date
from uuid import uuid4

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from markdown_it import MarkdownIt

from triage.figures.clusters import named_clusters
from triage.lib.errors import BadInput
from triage.models import Project, Role
from triage.tickets import filing as filings
from triage.tickets.drafts.compose import compose
from triage.tickets.drafts.markup import MARKDOWN
from triage.tickets.evidence import gather, likely_duplicates, scope_of, scope_of_tests
from triage.tickets.models import Filing, TicketSettings
from triage.web.access import project_view
from triage.web.tickets.forms import DraftForm
from triage.web.tickets.parameters import optional_or_404

PREVIEW = MarkdownIt("commonmark", {"html": False}).disable("image")


@project_view()
def draft(request: HttpRequest, project: Project) -> HttpResponse:
    signature = optional_or_404(project.signatures.all(), request.GET.get("signature"))
    test = optional_or_404(project.tests.all(), request.GET.get("test"))
    try:
        cluster = next(iter(named_clusters(project, [request.GET.get("cluster", "")])), None)
    except BadInput as error:
        messages.error(request, str(error))
        return redirect(project)
    others: list[int] = []
    if cluster:
        first, *others = cluster.failing_ids
        signature, test = None, project.tests.get(pk=first)
    trackers = project.trackers.all()
    tracker = optional_or_404(trackers, request.GET.get("tracker")) or trackers.first()
    markup = tracker.client_class.markup if tracker else MARKDOWN
    form = DraftForm(request.POST, markup=markup)
    if request.method == "POST" and tracker and (signature or test) and form.is_valid():
        filing = filings.request_filing(
            tracker,
            form.draft(),
            form.cleaned_data["marker"],
            signature=signature,
            test=test,
            other_tests=others,
            user=request.user,
        )
        return redirect("tickets:filing", project.slug, filing.pk)
    try:
        scope = scope_of_tests(cluster.failing_ids) if cluster else scope_of(project, signature, test)
        evidence = gather(project, scope, cluster.night if cluster else date.min)
        template = TicketSettings.of(project).ticket_template
        markdown, to_file = compose(evidence, template, MARKDOWN), compose(evidence, template, markup)
    except BadInput as error:
        messages.error(request, str(error))
        return redirect("tickets:list", project.slug)
    if request.method != "POST":
        initial = {"marker": uuid4(), "title": to_file.title, "body": to_file.body}
        form = DraftForm(initial=initial | {"labels": ", ".join(to_file.labels)}, markup=markup)
    context = {
        "section": "tickets:list",
        "signature": signature,
        "test": test,
        "cluster": cluster,
        "tracker": tracker,
        "trackers": trackers,
        "draft": markdown,
        "preview": PREVIEW.render(markdown.body),
        "form": form,
        "duplicates": likely_duplicates(project, scope),
    }
    return render(request, "tickets/draft.html", context)


@project_view(Role.MAINTAINER)
def filing_page(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    filing = get_object_or_404(Filing, tracker__project=project, pk=pk)
    if request.method == "POST":
        (filings.cancel if "cancel" in request.POST else filings.send_again)(filing)
        return redirect("tickets:filing", project.slug, pk)
    if filing.ticket:
        messages.success(request, f"Filed as {filing.ticket}, and linked.")
        return redirect(filing.ticket)
    return render(request, "tickets/filing.html", {"section": "tickets:list", "filing": filing})
