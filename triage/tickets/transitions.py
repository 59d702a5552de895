"""Closes tickets whose tests pass again and reopens those whose failure is back, where an admin has asked."""

import time
from collections.abc import Iterator

from django.db.models import Q

from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.nights import latest_nights
from triage.lib.errors import FinalError, TemporaryError
from triage.models.jobs import Lease
from triage.stats.verdict_names import Verdict
from triage.tickets.answers import store_answers
from triage.tickets.comments import PAUSE_SECONDS, with_counts
from triage.tickets.fixes import scopes_by_ticket
from triage.tickets.models import Ticket, Tracker, Transition
from triage.tickets.observations import BEGAN, own_failures
from triage.tickets.scopes import LinkScope
from triage.tickets.trackers.contract import Client, RemoteTicket, find_comment
from triage.tickets.verification import FixState

Stage = Transition.Stage
DEEDS = {
    False: "closed this, as its tests are passing again. If you reopen it, it stays open.",
    True: "reopened this, as its failure is back. If you close it, it stays closed.",
}


def close_and_reopen(tracker: Tracker, client: Client, lease: Lease[Tracker]) -> None:
    ours = Transition.objects.filter(ticket__tracker=tracker).select_related("ticket")
    for transition in list(ours.filter(stage__in=[Stage.SENT, Stage.MOVED])):
        _carry_out(transition, tracker, client, lease)
    project = tracker.project
    project.refresh_from_db()
    if not (tracker.closes_passing or tracker.reopens_failed) or project.nights.stale().exists():
        return
    tonights = ours.filter(night=project.counted_until)
    for ticket in _due(tracker):
        if tonights.exclude(stage=Stage.DROPPED).count() >= tracker.nightly_cap:
            return
        if tonights.filter(ticket=ticket, stage=Stage.DROPPED).exists():
            continue
        remote = _read(tracker, client, ticket)
        if not remote.is_pull_request and _is_due(ticket, tracker):
            reopens = not ticket.is_open
            transition = ticket.transitions.create(
                reopens=reopens,
                night=project.counted_until,
                comment=with_counts(ticket, client.markup, DEEDS[reopens]),
                version=remote.version,
            )
            _carry_out(transition, tracker, client, lease)


def _due(tracker: Tracker) -> Iterator[Ticket]:
    """Failures that are back come first."""
    scopes = scopes_by_ticket(tracker.project)
    tickets = tracker.tickets.filter(fix_state__in=[FixState.FAILED_AGAIN, FixState.PASSING], error="")
    for ticket in tickets.order_by("fix_state", "pk"):
        is_certain = _all_pass if ticket.is_open else _failed_since_close
        if _is_due(ticket, tracker) and ticket in scopes and is_certain(ticket, scopes[ticket]):
            yield ticket


def _is_due(ticket: Ticket, tracker: Tracker) -> bool:
    if ticket.left_to_people:
        return False
    if ticket.is_open:
        return tracker.closes_passing and ticket.fix_state == FixState.PASSING
    return tracker.reopens_failed and ticket.fix_state == FixState.FAILED_AGAIN


def _all_pass(ticket: Ticket, scopes: list[LinkScope]) -> bool:
    """The odds let a few of many tests fail some other way. Another project may share the ticket, too."""
    its_series = ticket.project.series.filter(pk__in=own_failures(scopes).values("series"))
    shared = Ticket.objects.linked().filter(site=ticket.site, reference__iexact=ticket.reference)
    return not (
        its_series.filter(verdict__in=[Verdict.BROKEN, Verdict.NEW]).exists()
        or shared.exclude(fix_state=FixState.PASSING).exists()
    )


def _failed_since_close(ticket: Ticket, scopes: list[LinkScope]) -> bool:
    """Whoever closed it knew of earlier failures, and one that came back long ago is no news."""
    lately = Q(night__in=latest_nights(ticket.project, RECENT_NIGHTS), began__gte=ticket.closed_at)
    return own_failures(scopes).alias(began=BEGAN).filter(lately).exists()


def _carry_out(transition: Transition, tracker: Tracker, client: Client, lease: Lease[Tracker]) -> None:
    """The comment comes last, so that it never tells of what did not happen."""
    ticket = transition.ticket
    try:
        if transition.stage == Stage.SENT:
            _move(transition, tracker, client, lease)
        if transition.stage == Stage.MOVED and lease.renew():
            if not find_comment(client, ticket.address, transition.marker.hex):
                time.sleep(PAUSE_SECONDS)
                client.add_comment(
                    ticket.address, transition.comment + client.markup.footer(transition.marker.hex)
                )
            _end(transition, Stage.DONE)
    except FinalError as error:  # one locked ticket must not hold up the others
        _end(transition, Stage.DONE if transition.stage == Stage.MOVED else Stage.DROPPED, str(error))


def _move(transition: Transition, tracker: Tracker, client: Client, lease: Lease[Tracker]) -> None:
    ticket = transition.ticket
    remote = _read(tracker, client, ticket)
    transition.refresh_from_db(fields=["stage"])  # the reading shows whether an earlier attempt arrived
    if transition.stage != Stage.SENT:
        return
    if remote.version != transition.version:
        # It may have arrived and been undone, so the ticket is not ours to move again.
        Ticket.objects.filter(pk=ticket.pk).update(left_to_people=True)
        _end(transition, Stage.DROPPED, "Somebody changed the ticket meanwhile.")
    elif not (_is_due(ticket, tracker) and ticket.is_open != transition.reopens):
        _end(transition, Stage.DROPPED)
    elif lease.renew():
        try:
            client.move(ticket.address, transition.reopens)
        except TemporaryError as error:
            if error.status in (403, 429):  # a rate limit: it did not arrive, so a later edit undoes nothing
                transition.delete()
            raise
        _read(tracker, client, ticket)
        transition.refresh_from_db(fields=["stage"])
        if transition.stage == Stage.SENT:
            _end(
                transition,
                Stage.DROPPED,
                "The tracker took the request, but the ticket did not move as asked.",
            )


def _read(tracker: Tracker, client: Client, ticket: Ticket) -> RemoteTicket:
    remote = client.read(ticket.address)
    store_answers(tracker, [(ticket.pk, remote)])
    ticket.refresh_from_db()
    return remote


def _end(transition: Transition, stage: Stage, error: str = "") -> None:
    transition.stage, transition.error = stage, error
    transition.save(update_fields=["stage", "error"])
