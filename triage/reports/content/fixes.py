"""Tickets whose fix was verified in the week or failed in it, and those that were closed with none."""

from collections import Counter, defaultdict
from datetime import date

from triage.figures.weeks import Week
from triage.lib.wording import counted
from triage.reports.content.sections import MOST_ITEMS, Item, Section, link
from triage.reports.scope import Scope
from triage.tickets.coverage import CLOSED_UNFIXED, Coverage
from triage.tickets.models import Ticket, Verification
from triage.tickets.observations import own_failures
from triage.tickets.trackers import State
from triage.tickets.verification import FixState


def fixes(scope: Scope, week: Week, coverage: Coverage) -> tuple[Section, Section]:
    """Those that failed, and those that were verified."""
    covered = defaultdict(list)
    for each, what in coverage.scopes.items():
        covered[each.ticket].append(what)
    narrow = scope.concern_filter

    def section(state: FixState, title: str, tone: str) -> Section:
        items = [
            _item(scope, ticket, deciding.reason)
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


def closed_unfixed(scope: Scope, week: Week, coverage: Coverage) -> Section:
    """Told in every week in which their failures go on, until another ticket covers them."""
    left: Counter[Ticket] = Counter()
    night_of = scope.project.night_of
    if any(link.ticket.state in CLOSED_UNFIXED for link in coverage.scopes):
        failures = scope.failures(week).values_list("night", "signature", "test", "suite", "outage")
        for night, signature, test, suite, outage in failures:
            if not coverage.tickets_for(signature, test, suite, outage):
                closed = coverage.linked_tickets(signature, test, suite, outage)
                left.update(
                    each for each in closed if not each.closed_at or night_of(each.closed_at) <= night
                )
    items = [
        _item(scope, ticket, f"{State(ticket.state).label} · {counted(count, 'later failure')} this week")
        for ticket, count in left.most_common(MOST_ITEMS)
    ]
    return Section("Closed, but still failing", items, len(left), link(scope.project, "tickets:list"), "warn")


def _deciding(ticket: Ticket) -> Verification | None:
    """A fix fails with its first variant, and is verified with its last."""
    alike = [each for each in ticket.verifications.all() if each.state == ticket.fix_state]
    pick = max if ticket.fix_state == FixState.FIXED else min
    return pick(alike, key=lambda each: each.on or date.min, default=None)


def _item(scope: Scope, ticket: Ticket, detail: str) -> Item:
    title = ": ".join(filter(None, [ticket.short_reference, ticket.title]))
    return Item(title, link(scope.project, "tickets:ticket", ticket.pk), detail)
