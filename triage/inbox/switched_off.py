"""Tests that are switched off, and whether the ticket that they wait for is closed."""

from functools import cache
from typing import NamedTuple

from django.db.models.functions import Right

from triage.figures.skips import SkipStreak, skip_streaks
from triage.models import Project, Series, Variant
from triage.models.bulk import in_batches
from triage.tickets.catalogue import find_ticket, homes_of
from triage.tickets.models import Ticket
from triage.tickets.references import SKIP_REASON_LENGTH, Reference, references_in_skip_reason
from triage.tickets.trackers import State


class NamedTicket(NamedTuple):
    reference: str
    url: str
    state: State | None  # None if neither a tracker nor a maintainer has said
    ticket: Ticket | None


class SwitchedOff(NamedTuple):
    series: Series
    streak: SkipStreak
    reason: str
    tickets: list[NamedTicket]

    @property
    def can_switch_on(self) -> bool:
        """Its reason names a ticket, and every one that it names was closed as done."""
        return {each.state for each in self.tickets} == {State.DONE}


def switched_off(project: Project, variant: Variant | None = None, suite: str = "") -> list[SwitchedOff]:
    """Those with a closed ticket come first, and then those that have been off for longest."""
    streaks = skip_streaks(project, variant, suite)
    series = Series.objects.select_related("test", "variant").in_bulk([each.series_id for each in streaks])
    reasons: dict[int | None, str] = {}
    for ids in in_batches({each.message_id for each in streaks if each.message_id}):
        reasons.update(
            project.messages.filter(pk__in=ids).values_list("pk", Right("text", SKIP_REASON_LENGTH))
        )
    homes, linked = homes_of(project), set(project.tickets.linked().values_list("pk", flat=True))

    @cache
    def named(reference: Reference) -> NamedTicket:
        ticket = find_ticket(project, reference)
        if ticket is None:
            return NamedTicket(reference.text, reference.url, None, None)
        # A ticket starts out as open, which says nothing until somebody keeps its state.
        is_kept = bool(ticket.checked_at and not ticket.error) if ticket.tracker_id else ticket.pk in linked
        state = State(ticket.state) if is_kept or not ticket.is_open else None
        return NamedTicket(ticket.reference, ticket.url, state, ticket)

    rows = []
    for streak in streaks:
        reason = reasons.get(streak.message_id, "").strip()
        tickets = list(dict.fromkeys(map(named, references_in_skip_reason(reason, homes))))
        # One night's skip is often a test that gave up after another's failure.
        if tickets or streak.since < streak.last or not streak.has_run:
            rows.append(SwitchedOff(series[streak.series_id], streak, reason, tickets))
    return sorted(rows, key=_rank)


def _rank(row: SwitchedOff) -> tuple[object, ...]:
    closed = any(each.state not in (None, State.OPEN) for each in row.tickets)
    test = row.series.test
    return not row.can_switch_on, not closed, row.streak.since, test.suite, test.name, row.series.variant.name
