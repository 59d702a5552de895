"""Keeps one row for each ticket, however it is spelt and wherever it moves."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from triage.lib.wakeups import wake
from triage.models import Project
from triage.models.locks import require_lock
from triage.tickets.fixes import refresh_tickets
from triage.tickets.models import Ticket, TicketSettings, Tracker
from triage.tickets.references import BadReference, Home, Reference, parse_reference, url_from_templates


def homes_of(project: Project) -> list[Home]:
    return [tracker.home for tracker in project.trackers.all()]


def ticket_for(project: Project, reference: Reference) -> Ticket:
    """Finds or creates it, and contacts nobody."""
    require_lock(project.pk)
    ticket = find_ticket(project, reference) or Ticket(project=project)
    if not ticket.pk or (reference.site and not ticket.site):
        _place(ticket, reference)
    return ticket


def rename(ticket: Ticket, reference: Reference) -> None:
    """Gives a moved ticket its new reference. Any other row with that reference is merged into it."""
    if duplicate := find_ticket(ticket.project, reference, but=ticket):
        for related in (duplicate.links, duplicate.suggestions, duplicate.filings, duplicate.transitions):
            related.update(ticket=ticket)
        ticket.former_references += duplicate.former_references
        duplicate.delete()
    if ticket.reference.lower() != reference.text.lower():
        ticket.former_references += _line(ticket.reference)
    _place(ticket, reference)
    if duplicate:
        refresh_tickets(ticket.project, [ticket])


def save_tracker(tracker: Tracker) -> None:
    """Saves it. If its URL changed, its tickets are detached, as their numbers belong to the old one."""
    with transaction.atomic():
        before = Tracker.objects.select_for_update(no_key=True).filter(pk=tracker.pk).first()
        if before:  # a sync may have renewed its lease since the form read it
            tracker.leased_until = before.leased_until
        if before and before.home != tracker.home:
            before.tickets.update(tracker=None, comment_id="", comment_text="")
        tracker.next_sync_at = timezone.now()
        tracker.save()
        place_tickets(tracker.project)
        wake("tickets.sync_tracker", tracker.pk)


def place_tickets(project: Project) -> None:
    """Gives tickets that were linked earlier the trackers and URL templates that the project has now."""
    homes = homes_of(project)
    with project.locked():
        for pk in list(project.tickets.filter(tracker=None).values_list("pk", flat=True)):
            for ticket in project.tickets.filter(pk=pk):  # unless an earlier turn merged it away
                try:
                    rename(
                        ticket, ticket.address if ticket.site else parse_reference(ticket.reference, homes)
                    )
                except BadReference:
                    continue  # "#12" is ambiguous once there are two repositories


def find_ticket(project: Project, reference: Reference, but: Ticket | None = None) -> Ticket | None:
    tickets = project.tickets.exclude(pk=but.pk) if but else project.tickets.all()
    if reference.site:
        tickets = tickets.filter(Q(site=reference.site) | Q(site=""))
    return (
        tickets.filter(reference__iexact=reference.text).order_by("-site").first()
        or tickets.filter(former_references__contains=_line(reference.text)).first()
    )


def _place(ticket: Ticket, reference: Reference) -> None:
    templates = TicketSettings.of(ticket.project).url_templates
    ticket.reference, ticket.site = reference.text, reference.site
    ticket.url = reference.url or url_from_templates(templates, reference.text)
    # One that moved to a repository with no tracker stays with the tracker that it came from.
    holders = (tracker for tracker in ticket.project.trackers.all() if tracker.home.holds(reference))
    ticket.tracker = next(holders, ticket.tracker)
    ticket.save()


def _line(reference: str) -> str:
    return f"\n{reference.lower()}\n"
