from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from triage.tickets.admin.access import ProjectScopedAdmin
from triage.tickets.fixes import note_state, refresh_tickets, set_state
from triage.tickets.linking import sync_soon
from triage.tickets.models import Link, Ticket
from triage.tickets.trackers import State


class LinkInline(admin.TabularInline):
    model = Link
    fields = readonly_fields = ("signature", "test", "created_by", "created_at", "removed_by", "removed_at")
    extra = max_num = 0
    can_delete = False


@admin.register(Ticket)
class TicketAdmin(ProjectScopedAdmin):
    list_display = ["reference", "title", "project", "state", "fix_sentence", "assignee", "closed_at"]
    list_filter = ["state", "fix_state", ("tracker", admin.EmptyFieldListFilter)]
    search_fields = ["reference", "former_references", "title", "assignee", "links__test__name"]
    inlines = [LinkInline]
    actions = ["close_as_done", "reopen", "sync"]

    def get_readonly_fields(self, request: HttpRequest, obj: Ticket | None = None) -> list[str]:
        synced = ["title", "state", "assignee", "closed_at"] if obj and obj.tracker_id else []
        return [*synced, "project", "reference", "url", "tracker", "fix_sentence", "checked_at", "error"]

    def has_delete_permission(self, request: HttpRequest, obj: Ticket | None = None) -> bool:
        return False  # deleting a ticket would delete its links

    def save_model(self, request: HttpRequest, obj: Ticket, form: Any, change: bool) -> None:
        obj.project.lock()
        note_state(obj, State(obj.state), obj.closed_at)
        obj.save()
        refresh_tickets(obj.project, [obj])

    @admin.action(description="Close the selected tickets as done", permissions=["change"])
    def close_as_done(self, request: HttpRequest, tickets: QuerySet[Ticket]) -> None:
        _set_states(request, tickets, State.DONE)

    @admin.action(description="Reopen the selected tickets", permissions=["change"])
    def reopen(self, request: HttpRequest, tickets: QuerySet[Ticket]) -> None:
        _set_states(request, tickets, State.OPEN)

    @admin.action(description="Sync the selected tickets' trackers now", permissions=["change"])
    def sync(self, request: HttpRequest, tickets: QuerySet[Ticket]) -> None:
        tracker_ids = {ticket.tracker_id for ticket in tickets if ticket.tracker_id}
        for tracker_id in tracker_ids:
            sync_soon(tracker_id)
        messages.success(request, f"Trackers to be synced: {len(tracker_ids)}.")


def _set_states(request: HttpRequest, tickets: QuerySet[Ticket], state: State) -> None:
    if synced := tickets.exclude(tracker=None).count():
        messages.warning(request, f"Left {synced} unchanged, as their tracker decides their state.")
    by_hand = list(tickets.filter(tracker=None))
    for ticket in by_hand:
        set_state(ticket, state)
    messages.success(request, f"{state.label}: {len(by_hand)}.")
