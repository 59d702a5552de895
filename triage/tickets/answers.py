"""Saves what a tracker says of its tickets."""

from collections.abc import Iterable

from django.utils import timezone

from triage.tickets.catalogue import rename, ticket_for
from triage.tickets.fixes import note_state, refresh_tickets
from triage.tickets.models import Ticket, Tracker, Transition
from triage.tickets.trackers import RemoteTicket, State

Stage = Transition.Stage


def store_answers(tracker: Tracker, answers: Iterable[tuple[int | None, RemoteTicket]]) -> set[int]:
    """Saves the tracker's answers. Each is paired with the id of the ticket requested, or None."""
    project, stored, changed = tracker.project, set(), []
    with project.locked():
        for pk, remote in answers:
            asked_for = project.tickets.filter(pk=pk).first() if pk else None
            ticket = asked_for or ticket_for(project, remote.reference)
            if ticket.address != remote.reference:
                rename(ticket, remote.reference)
            ticket.tracker_id = ticket.tracker_id or tracker.pk
            ticket.title, ticket.body, ticket.assignee = remote.title, remote.body, remote.assignee
            _note_who_moved_it(ticket, remote)
            ticket.checked_at, ticket.error = timezone.now(), ""
            if note_state(ticket, remote.state, remote.closed_at):
                changed.append(ticket)
            ticket.save()
            stored.add(ticket.pk)
        if changed:
            refresh_tickets(project, changed)
    return stored


def _note_who_moved_it(ticket: Ticket, remote: RemoteTicket) -> None:
    """Call it before the state is saved."""
    is_open = remote.state == State.OPEN
    if not ticket.checked_at:  # the first reading
        ticket.left_to_people = is_open and remote.was_reopened
        return
    has_moved = (ticket.is_open, ticket.closed_at) != (
        is_open,
        remote.closed_at or (None if is_open else ticket.closed_at),
    )
    if not (has_moved or (is_open and remote.was_reopened)):
        return
    ours = ticket.transitions.exclude(stage=Stage.DROPPED).last()
    if ours and ours.stage == Stage.SENT and remote.state == (State.OPEN if ours.reopens else State.DONE):
        Transition.objects.filter(pk=ours.pk).update(stage=Stage.MOVED)
    elif has_moved or not (ours and ours.reopens):
        ticket.left_to_people |= is_open or ours is not None
