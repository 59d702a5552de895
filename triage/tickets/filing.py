"""Files a ticket at most once, even after a double click, a lost answer or a killed worker."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db.models import F, Q, QuerySet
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
UNFINISHED = (*UNDER_WAY, Stage.REFUSED)
# If a worker dies while sending, the tracker gets this long to create the ticket before anyone looks for it.
WAIT_AFTER_SENDING = timedelta(minutes=10)
CLOCK_SKEW = timedelta(minutes=15)
FIRST_WAIT = timedelta(minutes=2)
DRAFTED_ANEW = "It was refused, and the same failures have since been drafted anew."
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
    """Queues it for a worker. If the target has a live filing already, returns that one instead."""
    with tracker.project.locked():
        filings = Filing.objects.filter(tracker__project=tracker.project)
        if same_form := filings.filter(marker=marker, stage=Stage.FILED).first():
            return same_form
        wanted = Filing(tracker=tracker, signature=signature, test=test, other_tests=list(other_tests))
        alike = _alike(wanted)
        # An unsent one for another tracker gives way. Ending its lease stops its worker.
        waiting = alike.filter(stage=Stage.WAITING, sent_at=None).exclude(tracker=tracker)
        waiting.update(stage=Stage.CANCELLED, error=f"It went to {tracker} instead.", next_attempt_at=None)
        if rival := _live(alike).first():
            return rival
        alike.filter(stage=Stage.REFUSED).update(
            stage=Stage.CANCELLED, error=DRAFTED_ANEW, next_attempt_at=None
        )
        filings.filter(marker=marker, sent_at=None).delete()  # it was refused, and has been corrected
        marker = uuid4() if filings.filter(marker=marker).exists() else marker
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
        elif _is_taken(lease):
            return
        elif lease.update(sent_at=timezone.now(), next_attempt_at=timezone.now() + WAIT_AFTER_SENDING):
            _finish(filing, _create(client, filing))
    except TemporaryError as error:
        filing.tracker.pause_for(error)
        _wait(lease, Stage(filing.stage), str(error))
    except RemoteError as error:
        _wait(lease, Stage.UNSURE if filing.sent_at else Stage.REFUSED, str(error))


def _is_taken(lease: Lease[Filing]) -> bool:
    """Whether another filing may have made the target's ticket. If so, this one is cancelled or waits."""
    filing, alike = lease.row, _alike(lease.row)
    if rival := _live(alike).exclude(stage__in=UNDER_WAY, sent_at=None, pk__gt=filing.pk).first():
        lease.update(stage=Stage.CANCELLED, error=why_not_again(rival), next_attempt_at=None)
        return True
    for lost in alike.filter(stage=Stage.CANCELLED).exclude(sent_at=None):
        doubt = f"An earlier draft was sent to {lost.tracker}, with no answer, before it was cancelled."
        try:
            client = lost.tracker.client()
            reference = _find(client, lost)
        except RemoteError as error:
            _wait(lease, Stage.UNSURE, f"{doubt} {error}")
            return True
        if reference:
            _finish(lost, reference)
            lost.refresh_from_db()
            lease.update(stage=Stage.CANCELLED, error=why_not_again(lost), next_attempt_at=None)
            return True
        if client.search_lags or (lost.sent_at and timezone.now() - lost.sent_at < FIRST_WAIT):
            _wait(lease, Stage.UNSURE if client.search_lags else Stage.WAITING, doubt)
            return True
    return False


def why_not_again(rival: Filing) -> str:
    if rival.ticket:
        return (
            f"These failures were already filed as {rival.ticket}. To file another ticket, unlink that one."
        )
    return f"These failures are already being filed in {rival.tracker}, as “{rival}”."


def _alike(filing: Filing) -> QuerySet[Filing]:
    """The project's other filings for the same target, after any merges and renames."""
    lineage = Lineage(filing.tracker.project)

    def target(signature: int | None, test: int | None, others: Sequence[int]) -> object:
        return lineage.signature(signature), set(map(lineage.test, [test, *others]))

    wanted = target(filing.signature_id, filing.test_id, filing.other_tests)
    others = Filing.objects.filter(tracker__project=filing.tracker.project).exclude(pk=filing.pk)
    rows = others.values_list("pk", "signature", "test", "other_tests")
    return Filing.objects.filter(pk__in=[row[0] for row in rows if target(*row[1:]) == wanted])


def _live(filings: QuerySet[Filing]) -> QuerySet[Filing]:
    still_open = Ticket.objects.linked().filter(state=State.OPEN)
    return filings.filter(Q(stage__in=UNDER_WAY) | Q(ticket__in=still_open)).order_by("pk")


def send_again(filing: Filing, draft: Draft | None = None) -> None:
    """Call when a person has checked that the tracker does not have the ticket. They may have edited it."""
    with filing.tracker.project.locked():
        stuck, alike = (
            Filing.objects.filter(pk=filing.pk, stage__in=[Stage.UNSURE, Stage.REFUSED]),
            _alike(filing),
        )
        if rival := _live(alike).first():
            stuck.update(stage=Stage.CANCELLED, error=why_not_again(rival), next_attempt_at=None)
            return
        if stuck.filter(stage=Stage.UNSURE).exists():
            alike.filter(stage=Stage.CANCELLED).update(sent_at=None)
        # Setting the next attempt also ends the lease of any worker that is still searching for the ticket.
        fresh = {
            "sent_at": None,
            "error": "",
            "next_attempt_at": timezone.now(),
            "attempts": F("attempts") + 1,
        }
        if stuck.update(stage=Stage.WAITING, **fresh, **(asdict(draft) if draft else {})):
            wake("tickets.send_filing", filing.pk)


def cancel(filing: Filing) -> None:
    unfiled = Filing.objects.filter(pk=filing.pk).exclude(stage=Stage.FILED)
    # This ends the lease, so no worker sends it. `sent_at` stays, so that a later filing looks for it.
    unfiled.update(stage=Stage.CANCELLED, error="", next_attempt_at=None)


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
