"""Keeps each ticket's stored verification in step with results, links and the ticket's own state."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from django.db.models import Q
from django.utils import timezone

from triage.derive.changes import PendingChanges
from triage.lib.errors import BadInput
from triage.models import Project, SignatureNight, Variant
from triage.models.bulk import id_list
from triage.models.locks import require_lock
from triage.tickets.coverage import Coverage
from triage.tickets.models import Ticket, Transition, Verification
from triage.tickets.observations import BEGAN, has_retired, observe, other_failure_since, own_failures
from triage.tickets.scopes import LinkScope
from triage.tickets.trackers import State
from triage.tickets.verification import FixState, not_fixed, retired, verify_fix, watch_open


def set_state(ticket: Ticket, state: State, closed_at: datetime | None = None) -> None:
    """Closes or reopens a ticket here. It is for those that no tracker keeps current."""
    with ticket.project.locked():
        note_state(ticket, state, closed_at)
        ticket.save(update_fields=["state", "closed_at", "edited_fix_at"])
        refresh_tickets(ticket.project, [ticket])


def note_state(ticket: Ticket, state: State, closed_at: datetime | None) -> bool:
    """Sets the state without saving, and returns whether it changed."""
    if state == State.OPEN:
        closed_at = None
    elif closed_at is None:
        closed_at = ticket.closed_at or timezone.now()
    changed = (ticket.state, ticket.closed_at) != (state, closed_at)
    if ticket.closed_at not in (None, closed_at):
        ticket.edited_fix_at = None  # it was reopened, and the date was that of the earlier fix
    ticket.state, ticket.closed_at = state.value, closed_at
    return changed


def set_fix_date(ticket: Ticket, fixed_at: datetime | None) -> None:
    """Sets when the fix took effect. With None, the time at which the ticket was closed is used."""
    if ticket.state != State.DONE:
        raise BadInput(f"{ticket} has no fix to date, because it was not closed as done.")
    with ticket.project.locked():
        ticket.edited_fix_at = fixed_at
        ticket.save(update_fields=["edited_fix_at"])
        refresh_tickets(ticket.project, [ticket])


def refresh_tickets(project: Project, tickets: Iterable[Ticket]) -> None:
    require_lock(project.pk)
    scopes, variants = scopes_by_ticket(project), list(project.variants.all())
    for ticket in tickets:
        _refresh(ticket, scopes.get(ticket, []), variants)


def refresh_after_derive(project: Project, changes: PendingChanges, **_: Any) -> None:
    variants, tickets = list(project.variants.all()), scopes_by_ticket(project)
    for ticket, scopes in _borne_on(tickets, changes).items():
        if not _stays_fixed(ticket, scopes, min(changes.nights)):
            _refresh(ticket, scopes, variants)


def _borne_on(
    tickets: dict[Ticket, list[LinkScope]], changes: PendingChanges
) -> dict[Ticket, list[LinkScope]]:
    """Added results bear only on their tests' tickets, and on those of signatures seen in their suites."""
    if not tickets or (added := changes.added_results) is None:
        return tickets
    tests = dict(added.values_list("series__test", "series__test__suite"))
    # Whether a suite's run fails is judged by all of the night's runs.
    seen = SignatureNight.objects.filter(Q(suite__in=set(tests.values())) | Q(run_failures__gt=0))
    linked = {
        scope: {scope.signature_id, *scope.part_ids, *scope.divided_ids}
        for each in tickets.values()
        for scope in each
    }
    wanted = id_list(pk for ids in linked.values() for pk in ids if pk)
    signatures = set(seen.filter(signature__in=wanted).values_list("signature", flat=True).distinct())

    def bears_on(scope: LinkScope) -> bool:
        if scope.test_ids:
            return not scope.test_ids.isdisjoint(tests)
        return bool(scope.outage_ids or linked[scope] & signatures)

    return {ticket: scopes for ticket, scopes in tickets.items() if any(map(bears_on, scopes))}


def scopes_by_ticket(project: Project) -> dict[Ticket, list[LinkScope]]:
    scopes = defaultdict(list)
    for link, scope in Coverage(project).scopes.items():
        scopes[link.ticket].append(scope)
    return scopes


def failed_fixes(project: Project, night: date, only: Q) -> list[Ticket]:
    """The tickets whose failure first came back on this night, with those that we have reopened for it."""
    first_back = Verification.objects.filter(state=FixState.FAILED_AGAIN, on=night)
    reopened = Transition.objects.filter(reopens=True, night=night).exclude(stage=Transition.Stage.DROPPED)
    found = project.tickets.filter(
        Q(pk__in=first_back.values("ticket")) | Q(pk__in=reopened.values("ticket"))
    )
    scopes = scopes_by_ticket(project) if found else {}
    return [
        each
        for each in found
        if each in scopes and own_failures(scopes[each]).filter(only, night=night).exists()
    ]


def _stays_fixed(ticket: Ticket, scopes: list[LinkScope], changed_since: date) -> bool:
    """Whether a verified fix has no new failure, and so need not be checked again."""
    return (
        ticket.fix_state == FixState.FIXED
        and all(each.on and each.on < changed_since for each in ticket.verifications.all())
        and not own_failures(scopes).filter(night__gte=changed_since).exists()
    )


def _refresh(ticket: Ticket, scopes: list[LinkScope], variants: list[Variant]) -> None:
    watched = scopes and ticket.state in (State.OPEN, State.DONE)
    found = [each for variant in variants if watched and (each := _verify(ticket, scopes, variant))]
    Verification.objects.filter(ticket=ticket).delete()
    Verification.objects.bulk_create(found)
    order = list(FixState)
    worst = min(
        found,
        key=lambda each: (order.index(FixState(each.state)), each.clean_runs - each.needed_runs),
        default=None,
    )
    ticket.fix_state, ticket.fix_sentence = (worst.state, worst.sentence) if worst else ("", "")
    ticket.save(update_fields=["fix_state", "fix_sentence"])


def _verify(ticket: Ticket, scopes: list[LinkScope], variant: Variant) -> Verification | None:
    observations = observe(scopes, variant, ticket.fixed_at)
    check = verify_fix(observations, ticket.fixed_at) if ticket.fixed_at else watch_open(observations)
    if check is None:
        return None
    watches_others = check.state not in (FixState.FAILED_AGAIN, FixState.SKIPPED)
    other = other_failure_since(scopes, variant, observations) if watches_others else None
    if other and (other.own_is_gone or check.state in (FixState.FIXED, FixState.PASSING)):
        other_error = other.signature.title if other.signature else ""
        check = not_fixed(check, other.own_last_night, other_error, is_open=not ticket.fixed_at)
    if has_retired(observations, variant.project.latest_night):
        check = retired(check, max(each.night for each in observations))
    recurred = []
    if check.state == FixState.FAILED_AGAIN:
        since_fix = (
            own_failures(scopes).alias(began=BEGAN).filter(variant=variant, began__gte=ticket.fixed_at)
        )
        # An outage's row has one signature, whichever its failures have.
        kinds = since_fix.values_list("signature", "outage__signature").distinct()
        recurred = sorted({pk for kind in kinds for pk in kind if pk})
    return Verification(
        ticket=ticket,
        variant=variant,
        state=check.state.value,
        sentence=check.sentence,
        reason=check.reason,
        clean_runs=check.clean,
        needed_runs=check.needed,
        on=check.on,
        recurred=recurred,
    )
