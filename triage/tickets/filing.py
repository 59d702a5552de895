"""Files a ticket at most once, even after a double click, a lost answer or a killed worker."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone

from triage.lib.errors import RemoteError, TemporaryError
from triage.lib.wakeups import wake
from triage.models import Signature, Test
from triage.models.jobs import Lease, backoff, leased
from triage.tickets.catalogue import ticket_for
from triage.tickets.drafts.compose import Draft
from triage.tickets.fixes import refresh_tickets
from triage.tickets.linking import add_link, sync_soon
from triage.tickets.models import Filing, Ticket, Tracker
from triage.tickets.references import Reference
from triage.tickets.scopes import Lineage
from triage.tickets.trackers import Client, State

Stage = Filing.Stage
UNDER_WAY = (Stage.WAITING, Stage.UNSURE)
# If a worker dies while sending, the tracker gets this long to create the ticket before anyone looks for it.
WAIT_AFTER_SENDING = timedelta(minutes=10)
CLOCK_SKEW = timedelta(minutes=15)
FIRST_WAIT = timedelta(minutes=2)
NO_ANSWER = "It was sent, but no answer came, and the tracker's search does not show it yet."


def request_filing(
    tracker: Tracker,
    draft: Draft,
    marker: UUID,
    *,
    signature: Signature | None = None,
    test: Test | None = None,
    other_tests: Sequence[int] = (),
    user: Any = None,
    night: date | None = None,
) -> Filing:
    """Queues it for a worker. If the same was already asked for, returns that filing instead."""
    with tracker.project.locked():
        filings = Filing.objects.filter(tracker__project=tracker.project)
        alike = filings.filter(signature=signature, test=test, other_tests=list(other_tests))
        still_open = Ticket.objects.linked().filter(state=State.OPEN)
        if earlier := (
            filings.filter(marker=marker, stage__in=[*UNDER_WAY, Stage.FILED]).first()
            or alike.filter(stage__in=UNDER_WAY).first()
            or alike.filter(tracker=tracker, title=draft.title, ticket__in=still_open).first()
        ):
            return earlier
        filings.filter(marker=marker).delete()  # it was refused, and has been corrected
        filing = Filing.objects.create(
            tracker=tracker,
            marker=marker,
            signature=signature,
            test=test,
            other_tests=list(other_tests),
            title=draft.title,
            body=draft.body,
            labels=list(draft.labels),
            created_by=user,
            night=night,
        )
        wake("tickets.send_filing", filing.pk)
    return filing


def due_filings() -> QuerySet[Filing]:
    ready = Tracker.objects.filter(paused_until__lte=timezone.now())
    return Filing.objects.filter(stage__in=UNDER_WAY, tracker__in=ready).due()


def send_filing(filing_id: int) -> None:
    with leased(due_filings(), filing_id) as lease:
        if lease:
            _send(lease)


def _send(lease: Lease[Filing]) -> None:
    filing = lease.row
    try:
        client = filing.tracker.client()
        if reference := _find(client, filing):
            _finish(filing, reference)
        elif filing.sent_at and (client.search_lags or filing.stage == Stage.UNSURE):
            _wait(lease, Stage.UNSURE, NO_ANSWER)
        elif lease.update(sent_at=timezone.now(), next_attempt_at=timezone.now() + WAIT_AFTER_SENDING):
            _finish(filing, _create(client, filing))
    except TemporaryError as error:
        filing.tracker.pause_for(error)
        _wait(lease, Stage(filing.stage), str(error))
    except RemoteError as error:
        _wait(lease, Stage.UNSURE if filing.sent_at else Stage.REFUSED, str(error))


def send_again(filing: Filing) -> None:
    """Call when a person has checked that the tracker does not have the ticket."""
    stuck = Filing.objects.filter(pk=filing.pk, stage__in=[Stage.UNSURE, Stage.REFUSED])
    # Setting the next attempt also ends the lease of any worker that is still searching for the ticket.
    fresh = {"sent_at": None, "error": "", "next_attempt_at": timezone.now(), "attempts": F("attempts") + 1}
    if stuck.update(stage=Stage.WAITING, **fresh):
        wake("tickets.send_filing", filing.pk)


def cancel(filing: Filing) -> None:
    unfiled = Filing.objects.filter(pk=filing.pk).exclude(stage=Stage.FILED)
    unfiled.update(stage=Stage.CANCELLED, next_attempt_at=None)  # ends the lease, so no worker sends it


def _find(client: Client, filing: Filing) -> Reference | None:
    """Searches the tracker for this ticket. That also shows that it is up before anything is sent."""
    recent = client.created_since(filing.created_at - CLOCK_SKEW)
    return next((ticket.reference for ticket in recent if filing.marker.hex in ticket.body), None)


def _create(client: Client, filing: Filing) -> Reference:
    body = filing.body + client.markup.footer(filing.marker.hex)
    try:
        return client.create(filing.title, body, filing.labels, filing.tracker.issue_type)
    except RemoteError as error:
        if error.status and 400 <= error.status < 500 and error.status != 408:
            filing.sent_at = None  # the tracker said no, so nothing was created
        elif reference := _find(client, filing):
            return reference
        raise


def _wait(lease: Lease[Filing], stage: Stage, error: str) -> None:
    again = timezone.now() + backoff(lease.row.attempts, FIRST_WAIT)
    lease.update(stage=stage, error=error, sent_at=lease.row.sent_at, next_attempt_at=again)


def _finish(filing: Filing, reference: Reference) -> None:
    """Needs no lease: the ticket exists, so it is linked whoever has the filing now."""
    project = filing.tracker.project
    with project.locked():
        ticket = ticket_for(project, reference)
        ticket.title, ticket.tracker = ticket.title or filing.title, ticket.tracker or filing.tracker
        ticket.save()
        note = "was filed automatically" if filing.night else "was filed from here"
        lineage = Lineage(project)
        others = project.tests.filter(pk__in=filing.other_tests).values_list("pk", flat=True)
        for test_id in (filing.test_id, *others):
            add_link(ticket, lineage, filing.signature_id, test_id, filing.created_by, note)
        refresh_tickets(project, [ticket])
        Filing.objects.filter(pk=filing.pk).update(
            stage=Stage.FILED, ticket=ticket, error="", next_attempt_at=None
        )
        sync_soon(filing.tracker_id)
