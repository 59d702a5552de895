"""Tickets whose fix was verified in the week, or failed in it."""

from collections import defaultdict
from datetime import date

from triage.figures.weeks import Week
from triage.reports.content.sections import MOST_ITEMS, Item, Section, link
from triage.reports.scope import Scope
from triage.tickets.coverage import Coverage
from triage.tickets.models import Ticket, Verification
from triage.tickets.observations import own_failures
from triage.tickets.verification import FixState


def fixes(scope: Scope, week: Week, coverage: Coverage) -> tuple[Section, Section]:
    """Those that failed, and those that were verified."""
    covered = defaultdict(list)
    for each, what in coverage.scopes.items():
        covered[each.ticket].append(what)
    narrow = scope.failure_filter

    def section(state: FixState, title: str, tone: str) -> Section:
        items = [
            _item(scope, ticket, deciding)
            for ticket in covered
            if ticket.fix_state == state
            and (deciding := _deciding(ticket))
            and deciding.on in week
            and (scope.is_whole or own_failures(covered[ticket]).filter(narrow).exists())
        ]
        return Section(title, items[:MOST_ITEMS], len(items), link(scope.project, "tickets:list"), tone)

    return (
        section(FixState.FAILED_AGAIN, "Fixes that failed", "bad"),
        section(FixState.FIXED, "Fixes verified", "good"),
    )


def _deciding(ticket: Ticket) -> Verification | None:
    """A fix fails with its first variant, and is verified with its last."""
    alike = [each for each in ticket.verifications.all() if each.state == ticket.fix_state]
    pick = max if ticket.fix_state == FixState.FIXED else min
    return pick(alike, key=lambda each: each.on or date.min, default=None)


def _item(scope: Scope, ticket: Ticket, deciding: Verification) -> Item:
    title = ": ".join(filter(None, [ticket.short_reference, ticket.title]))
    return Item(title, link(scope.project, "tickets:ticket", ticket.pk), deciding.reason)
