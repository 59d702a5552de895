from collections.abc import Callable
from datetime import date
from functools import partial
from uuid import uuid4

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from triage.figures.clusters import named_clusters
from triage.lib.errors import BadInput
from triage.lib.wording import moment
from triage.models import Project, Role
from triage.tickets import filing as filings
from triage.tickets.drafts.compose import Draft, compose
from triage.tickets.drafts.markup import MARKDOWN, Markup
from triage.tickets.evidence import gather, likely_duplicates, scope_of, scope_of_tests
from triage.tickets.models import Filing, TicketSettings
from triage.web.access import project_view
from triage.web.tickets.forms import DraftForm
from triage.web.tickets.parameters import optional_or_404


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
    form, rival = DraftForm(request.POST, markup=markup), None
    is_switching = "from_tracker" in request.POST
    if request.method == "POST" and not is_switching and tracker and (signature or test) and form.is_valid():
        asked = form.draft()
        filing = filings.request_filing(
            tracker,
            asked,
            form.cleaned_data["marker"],
            signature=signature,
            test=test,
            other_tests=others,
            user=request.user,
        )
        if (filing.tracker, filing.title, filing.body) == (tracker, asked.title, asked.body):
            return redirect("tickets:filing", project.slug, filing.pk)
        rival = filing  # the page comes back, so that what was typed is not lost
    try:
        scope = scope_of_tests(cluster.failing_ids) if cluster else scope_of(project, signature, test)
        evidence = gather(project, scope, cluster.night if cluster else date.min)
        written_in = partial(compose, evidence, TicketSettings.of(project).ticket_template)
        markdown = written_in(MARKDOWN)
        form = _form_to_show(request, project, form, markup, written_in)
    except BadInput as error:
        messages.error(request, str(error))
        return redirect("tickets:list", project.slug)
    context = {
        "section": "tickets:list",
        "signature": signature,
        "test": test,
        "cluster": cluster,
        "tracker": tracker,
        "trackers": trackers,
        "draft": markdown,
        "form": form,
        "rival": rival,
        "why_not": rival and filings.why_not_again(rival),
        "duplicates": likely_duplicates(project, scope),
    }
    return render(request, "tickets/draft.html", context)


def _form_to_show(
    request: HttpRequest,
    project: Project,
    posted: DraftForm,
    markup: Markup,
    written_in: Callable[[Markup], Draft],
) -> DraftForm:
    """A change of tracker keeps what was typed. A body that was not touched is written in the new markup."""
    if request.method != "POST":
        return DraftForm(
            initial={"marker": uuid4(), **DraftForm.values_of(written_in(markup))}, markup=markup
        )
    former = optional_or_404(project.trackers.all(), request.POST.get("from_tracker"))
    if former is None or (former_markup := former.client_class.markup) is markup:
        return posted
    data = request.POST.dict()
    if data.get("body", "").split() == written_in(former_markup).body.split():
        data["body"] = written_in(markup).body
    else:
        messages.warning(
            request, f"Your text is kept, but is in the markup of {former}. Check it before filing."
        )
    return DraftForm(data, markup=markup)


@project_view(Role.MAINTAINER)
def filing_page(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    filing = get_object_or_404(Filing, tracker__project=project, pk=pk)
    saved = DraftForm.values_of(Draft(filing.title, filing.body, filing.labels)) | {"marker": filing.marker}
    edited = request.POST if "title" in request.POST else None
    form = DraftForm(edited, initial=saved, markup=filing.tracker.client_class.markup)
    if "cancel" in request.POST:
        filings.cancel(filing)
        return redirect("tickets:filing", project.slug, pk)
    if request.method == "POST" and (edited is None or form.is_valid()):
        filings.send_again(filing, form.draft() if edited else None)
        return redirect("tickets:filing", project.slug, pk)
    if filing.ticket:
        messages.success(request, f"Filed as {filing.ticket}, and linked.")
        return redirect(filing.ticket)
    paused_until = filing.tracker.paused_until
    next_try = max(paused_until, filing.next_attempt_at or paused_until)
    context = {
        "section": "tickets:list",
        "filing": filing,
        "form": form,
        "is_paused": paused_until > timezone.now(),
        "next_try": next_try > timezone.now() and f"{moment(next_try, project.zone)} ({project.time_zone})",
    }
    return render(request, "tickets/filing.html", context)
