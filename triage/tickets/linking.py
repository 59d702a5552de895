"""Links tickets to failures, and undoes it. Nothing here contacts a tracker. Callers check permissions."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.utils import timezone

from triage.figures.clusters import Cluster
from triage.lib.errors import BadInput
from triage.lib.wakeups import wake
from triage.models import Failure, Project, Signature, SignatureNight, Test
from triage.models.locks import require_lock
from triage.tickets.catalogue import find_ticket, homes_of, ticket_for
from triage.tickets.fixes import refresh_tickets
from triage.tickets.models import Link, Suggestion, Ticket, Tracker
from triage.tickets.references import parse_reference
from triage.tickets.scopes import Lineage

Targets = Sequence[tuple[Signature | None, Test | None]]


def link_ticket(
    project: Project,
    reference: str,
    *,
    signature: Signature | None = None,
    test: Test | None = None,
    user: Any = None,
) -> Link:
    """Linking again adds no second link, but extends it to the suites that the signature now fails in."""
    return link_many(project, reference, [(signature, test)], user=user)[0]


def cluster_targets(project: Project, clusters: Sequence[Cluster], passing_too: bool = False) -> Targets:
    """A ticket for tests that broke together covers each of them that still fails."""
    ids = [pk for each in clusters for pk in (each.test_ids if passing_too else each.failing_ids)]
    return [(None, test) for test in project.tests.filter(pk__in=ids).order_by("pk")]


def link_many(project: Project, reference: str, targets: Targets, *, user: Any = None) -> list[Link]:
    if not targets or (None, None) in targets:
        raise BadInput("Choose a signature, a test or both for the ticket to cover.")
    if any(each and each.project_id != project.pk for target in targets for each in target):
        raise BadInput(f"A ticket of {project} can only cover its own signatures and tests.")
    parsed = parse_reference(reference, homes_of(project))
    with project.locked():
        ticket = ticket_for(project, parsed)
        lineage = Lineage(project)
        links = [
            add_link(ticket, lineage, signature.pk if signature else None, test.pk if test else None, user)
            for signature, test in targets
        ]
        refresh_tickets(project, [ticket])
        if ticket.tracker and not ticket.checked_at:
            sync_soon(ticket.tracker.pk)
    return links


def add_link(
    ticket: Ticket, lineage: Lineage, signature_id: int | None, test_id: int | None, user: Any, note: str = ""
) -> Link:
    """Refresh the ticket afterwards."""
    require_lock(ticket.project_id)
    target = {"signature_id": lineage.signature(signature_id), "test_id": lineage.test(test_id)}
    link = ticket.links.live().filter(**target).first()
    link = link or Link(ticket=ticket, created_by=user, note=note, **target)
    if test_id is None:
        scope = lineage.scope(signature_id, None)
        nights = SignatureNight.objects.filter(signature__in=[scope.signature_id, *scope.part_ids])
        suites = nights.values_list("suite", flat=True).distinct()
        # An outage's row has one signature, but can reach other suites with other errors.
        in_outages = Failure.objects.filter(outage__signature=scope.signature_id)
        link.suites = sorted({*suites, *in_outages.values_list("suite", flat=True).distinct()})
    link.save()
    ticket.suggestions.filter(**target).delete()
    return link


def unlink(link: Link, *, user: Any = None) -> None:
    with link.ticket.project.locked():
        _remove(link.ticket.project, [link], user)


def unlink_ticket(
    project: Project,
    reference: str,
    *,
    signature: Signature | None = None,
    test: Test | None = None,
    user: Any = None,
) -> Link:
    """Undoes `link_ticket`, given the same arguments."""
    if links := unlink_many(project, reference, [(signature, test)], user=user):
        return links[0]
    raise BadInput(f"{reference} has no such link in {project}.")


def unlink_many(project: Project, reference: str, targets: Targets, *, user: Any = None) -> list[Link]:
    """Undoes `link_many`, and returns the links that there were."""
    with project.locked():
        ticket = find_ticket(project, parse_reference(reference, homes_of(project)))
        lineage = Lineage(project)
        wanted = {lineage.scope_of(*target) for target in targets}
        live = Link.objects.live().filter(ticket=ticket)
        links = [link for link in live if lineage.scope(link.signature_id, link.test_id) in wanted]
        _remove(project, links, user)
    return links


def restore(link: Link, *, user: Any = None) -> Link:
    """Undoes `unlink`, with a new link, so that the record keeps both steps."""
    return _link_rows(link.ticket.project, [(link, "")], user)[0]


def accept(project: Project, suggestions: Iterable[Suggestion], *, user: Any = None) -> list[Link]:
    return _link_rows(project, [(suggestion, suggestion.reason) for suggestion in suggestions], user)


def sync_soon(tracker_id: int) -> None:
    Tracker.objects.filter(pk=tracker_id).update(next_sync_at=timezone.now())
    wake("tickets.sync_tracker", tracker_id)


def _link_rows(project: Project, rows: Sequence[tuple[Link | Suggestion, str]], user: Any) -> list[Link]:
    with project.locked():
        lineage = Lineage(project)
        links = [
            add_link(row.ticket, lineage, row.signature_id, row.test_id, user, note) for row, note in rows
        ]
        refresh_tickets(project, project.tickets.filter(pk__in={link.ticket_id for link in links}))
    return links


def _remove(project: Project, links: Sequence[Link], user: Any) -> None:
    for link in links:
        Link.objects.live().filter(pk=link.pk).update(removed_at=timezone.now(), removed_by=user)
        link.refresh_from_db()
    if links:
        refresh_tickets(project, list({link.ticket for link in links}))
