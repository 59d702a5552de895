from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from triage.lib.errors import BadInput
from triage.models import Project
from triage.tickets.fixes import set_fix_date, set_state
from triage.tickets.trackers import State
from triage.web.access import project_view
from triage.web.tickets.forms import FixDateForm, StateForm


@project_view()
def ticket_page(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    ticket = get_object_or_404(project.tickets.select_related("tracker"), pk=pk)
    links = list(ticket.links.select_related("signature", "test", "created_by", "removed_by").order_by("-pk"))
    live = [link for link in links if not link.removed_at]
    context = {
        "section": "tickets:list",
        "ticket": ticket,
        "verifications": ticket.verifications.select_related("variant"),
        "transitions": ticket.transitions.exclude(stage="dropped", error="").order_by("-pk")[:5],
        "links": live,
        "removed": [link for link in links if link.removed_at],
        "suggested": ticket.suggestions.filter(dismissed=False).count(),
        "fix_date_form": FixDateForm(initial={"fixed_at": ticket.fixed_at}),
        "state_form": StateForm(initial={"title": ticket.title, "state": ticket.state}),
    }
    with timezone.override(project.zone):
        return render(request, "tickets/ticket.html", context)


@project_view()
@require_POST
def change_state(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    ticket = get_object_or_404(project.tickets.all(), pk=pk)
    form = StateForm(request.POST)
    if ticket.tracker_id:
        messages.error(request, f"{ticket} takes its state from its tracker. Change it there.")
    elif _is_valid(request, project, form):
        ticket.title = form.cleaned_data["title"]
        ticket.save(update_fields=["title"])
        set_state(ticket, State(form.cleaned_data["state"]))
        messages.success(request, f"Saved {ticket}.")
    return redirect(ticket)


@project_view()
@require_POST
def change_fix_date(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    ticket = get_object_or_404(project.tickets.all(), pk=pk)
    form = FixDateForm({} if "reset" in request.POST else request.POST)
    if _is_valid(request, project, form):
        try:
            set_fix_date(ticket, form.cleaned_data["fixed_at"])
            messages.success(request, "Saved the fix date, and counted the runs again.")
        except BadInput as error:
            messages.error(request, str(error))
    return redirect(ticket)


def _is_valid(request: HttpRequest, project: Project, form: Form) -> bool:
    with timezone.override(project.zone):
        for name, errors in form.errors.items():
            messages.error(request, f"{form[name].label}: {errors[0]}")
    return form.is_valid()
