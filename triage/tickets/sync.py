"""Keeps tickets current from their tracker. Requests are made outside transactions."""

from collections.abc import Collection
from datetime import timedelta
from itertools import islice

from django.db.models import F, Q
from django.utils import timezone

from triage.lib.errors import BadInput, FinalError, RemoteError, TemporaryError
from triage.models.jobs import Lease, leased
from triage.tickets.answers import store_answers
from triage.tickets.automatic import file_newly_broken
from triage.tickets.comments import keep_comments
from triage.tickets.discovery import discover, tickets_in_skip_reasons
from triage.tickets.models import Suggestion, Ticket, Tracker
from triage.tickets.rate_labels import keep_rate_labels
from triage.tickets.trackers import Client, State
from triage.tickets.transitions import close_and_reopen

INTERVAL = timedelta(minutes=15)
RETRY = timedelta(minutes=2)
MAX_LISTED = 5_000
# Each ticket that the listing leaves out costs a request. The least recently read go first.
MAX_READS = 200


def sync_tracker(tracker: Tracker) -> bool:
    """False if it is already being synced, or is rate-limited. Errors are saved on the tracker."""
    now = timezone.now()
    ready = Tracker.objects.filter(paused_until__lte=now)
    with leased(ready, tracker.pk, next_sync_at=now + INTERVAL) as lease:
        if not lease:
            return False
        try:
            _sync(tracker, lease)
            lease.update(error="", synced_at=timezone.now())
        except TemporaryError as error:
            lease.update(error=str(error), next_sync_at=tracker.pause_for(error) or timezone.now() + RETRY)
        except (RemoteError, BadInput) as error:
            lease.update(error=str(error))
    tracker.refresh_from_db()
    return True


def _sync(tracker: Tracker, lease: Lease[Tracker]) -> None:
    client = tracker.client()
    skipped = {ticket.pk for ticket, _ in tickets_in_skip_reasons(tracker.project)}
    try:
        listed = _read_listing(tracker, client)
    except FinalError as error:
        if error.status in (400, 422):  # only the query is wrong, and linked tickets do not depend on it
            _read_singly(tracker, client, Q(pk__in=skipped), ())
        raise
    _forget(tracker, keep=listed | skipped)
    try:
        # One that is kept for what people decided must be seen to close, or it would still be suggested.
        _read_singly(tracker, client, Q(pk__in=skipped) | Q(state=State.OPEN), listed)
    finally:
        discover(tracker.project)
    close_and_reopen(tracker, client, lease)
    if tracker.files_broken and lease.renew():
        file_newly_broken(tracker)
    if tracker.keeps_rate_label:
        keep_rate_labels(tracker, client, lease)
    if tracker.keeps_comment:
        keep_comments(tracker, client, lease)


def _read_listing(tracker: Tracker, client: Client) -> set[int]:
    tickets = islice(client.open_tickets(tracker.query), MAX_LISTED)
    listed: set[int] = set()
    while batch := list(islice(tickets, 100)):
        listed |= store_answers(tracker, [(None, remote) for remote in batch])
    return listed


def _read_singly(tracker: Tracker, client: Client, unlinked: Q, listed: Collection[int]) -> None:
    wanted = tracker.tickets.linked() | tracker.tickets.filter(unlinked)
    due = wanted.exclude(pk__in=listed).order_by(F("checked_at").asc(nulls_first=True))
    for ticket in due.defer("body")[:MAX_READS]:
        try:
            store_answers(tracker, [(ticket.pk, client.read(ticket.address))])
        except FinalError as error:
            if error.status not in (403, 404, 410):
                raise
            note = (
                f"It was deleted, or the token's owner cannot see it (the tracker answered {error.status})."
            )
            Ticket.objects.filter(pk=ticket.pk).update(error=note, checked_at=timezone.now())


def _forget(tracker: Tracker, keep: set[int]) -> None:
    """Drops tickets that nobody decided anything about, and that the tracker no longer lists."""
    with tracker.project.locked():
        dismissed = Suggestion.objects.filter(dismissed=True).values("ticket")
        tracker.tickets.filter(links=None, filings=None).exclude(pk__in=keep).exclude(
            pk__in=dismissed
        ).delete()
