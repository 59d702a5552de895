from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from triage.lib.wording import counted, some_of
from triage.models import Project, Role
from triage.tickets.catalogue import place_tickets, save_tracker
from triage.tickets.discovery import discover
from triage.tickets.drafts.template import BODY_FIELDS, LINE_FIELDS
from triage.tickets.filing import UNFINISHED
from triage.tickets.linking import sync_soon
from triage.tickets.models import TicketSettings, Tracker
from triage.web.access import project_view
from triage.web.confirming import ask_to_confirm
from triage.web.redirects import redirect_back
from triage.web.tickets.forms import TicketSettingsForm, TrackerForm


@project_view(Role.ADMIN)
def setup_page(request: HttpRequest, project: Project) -> HttpResponse:
    form = TicketSettingsForm(request.POST or None, instance=TicketSettings.of(project))
    if form.is_valid():
        form.save()
        place_tickets(project)
        messages.success(request, "Saved the template.")
        return redirect("tickets:setup", project.slug)
    context = {
        "section": "tickets:list",
        "form": form,
        "trackers": project.trackers.all(),
        "names": [(name, meaning, name not in LINE_FIELDS) for name, meaning in BODY_FIELDS.items()],
    }
    return render(request, "tickets/setup.html", context)


@project_view(Role.ADMIN)
def tracker_page(request: HttpRequest, project: Project, pk: int | None = None) -> HttpResponse:
    site_admin = request.user.is_superuser
    if pk is None and not site_admin:
        raise PermissionDenied("Adding a tracker needs an admin of the whole site.")
    if pk is not None and ("remove" in request.POST or "remove" in request.GET):
        return _remove(request, project, project.trackers.filter(pk=pk).first())
    tracker = Tracker(project=project) if pk is None else get_object_or_404(project.trackers.all(), pk=pk)
    name = str(tracker) if tracker.pk else ""
    form = TrackerForm(request.POST or None, instance=tracker, site_admin=site_admin)
    if form.is_valid():
        save_tracker(tracker)
        messages.success(request, f"Saved {tracker}. Its tickets will be read in a moment.")
        return redirect("tickets:setup", project.slug)
    return render(request, "tickets/tracker.html", {"section": "tickets:list", "form": form, "name": name})


def _remove(request: HttpRequest, project: Project, tracker: Tracker | None) -> HttpResponse:
    if tracker is None:
        return redirect("tickets:setup", project.slug)
    unfiled = [f"“{each}”" for each in tracker.filings.filter(stage__in=UNFINISHED)]
    stay = "Its tickets stay linked, and are no longer kept current."
    if "confirmed" in request.POST or (request.method == "POST" and not unfiled):
        tracker.delete()
        messages.success(request, f"Removed {tracker}. {stay}")
        return redirect("tickets:setup", project.slug)
    lost = f"{counted(len(unfiled), 'unfiled draft')} will be lost: {some_of(unfiled)}."
    return ask_to_confirm(
        request,
        f"Remove the tracker {tracker}?",
        button="Remove tracker",
        back=project.url("tickets:tracker", tracker.pk),
        consequences=[stay, lost] if unfiled else [stay],
        section="tickets:list",
        address="?remove",
    )


@project_view()
@require_POST
def sync_now(request: HttpRequest, project: Project) -> HttpResponse:
    trackers = list(project.trackers.all())
    for tracker in trackers:
        sync_soon(tracker.pk)
    if trackers:
        messages.success(request, "A sync is on its way. Reload the page in a moment.")
    else:
        discover(project)
        messages.success(request, "Read the latest skip reasons.")
    return redirect_back(request, project.url("tickets:list"))
