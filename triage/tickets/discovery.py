"""Suggests links from what open tickets say, and from the tickets that skip reasons name."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from triage.figures.nights import latest_nights
from triage.models import Failure, Message, Project, Result
from triage.reported.outcomes import Outcome
from triage.tickets.catalogue import homes_of, ticket_for
from triage.tickets.linking import accept
from triage.tickets.matching import KnownTest, TestFinder, signatures_in
from triage.tickets.models import Link, Suggestion, Ticket
from triage.tickets.references import Reference, references_in_skip_reason
from triage.tickets.scopes import Lineage
from triage.tickets.trackers import State

SKIP_NIGHTS = 7


def discover(project: Project) -> None:
    """Replaces the project's suggestions, and accepts the exact ones where an admin has allowed it."""
    lineage = Lineage(project)
    finder = TestFinder(KnownTest(*row) for row in project.tests.values_list("pk", "suite", "name"))
    tickets = project.tickets.filter(state=State.OPEN).exclude(checked_at=None).select_related("project")
    found = [suggestion for ticket in tickets for suggestion in _from_text(ticket, finder, lineage)]
    for ticket, test_ids in tickets_in_skip_reasons(project):
        reason = "is named in the test's skip reason"
        found += [Suggestion(ticket=ticket, test_id=pk, reason=reason, exact=True) for pk in test_ids]
    with project.locked():
        _replace(project, _undecided(project, found, lineage))
        exact = pending(project).filter(exact=True, ticket__tracker__links_exact_names=True)
        if rows := list(exact.select_related("ticket")):
            accept(project, rows)


def pending(project: Project) -> QuerySet[Suggestion]:
    return Suggestion.objects.filter(ticket__project=project, dismissed=False)


def tickets_in_skip_reasons(project: Project) -> list[tuple[Ticket, set[int]]]:
    """Tickets named in recent skip reasons, each with its skipped tests. Unknown tickets are created."""
    nights = latest_nights(project, SKIP_NIGHTS)
    skips = Result.objects.filter(run__in=project.runs.filter(night__in=nights), outcome=Outcome.SKIPPED)
    tests_by_message = defaultdict(set)
    for message_id, test_id in skips.values_list("message", "series__test").distinct():
        tests_by_message[message_id].add(test_id)
    homes = homes_of(project)
    tests_by_reference: dict[Reference, set[int]] = defaultdict(set)
    for pk, text in Message.objects.filter(pk__in=skips.values("message")).values_list("pk", "text"):
        for reference in references_in_skip_reason(text, homes):
            tests_by_reference[reference] |= tests_by_message[pk]
    with project.locked():
        return [(ticket_for(project, reference), tests) for reference, tests in tests_by_reference.items()]


def _from_text(ticket: Ticket, finder: TestFinder, lineage: Lineage) -> Iterator[Suggestion]:
    text = f"{ticket.title}\n\n{ticket.body}"
    mentions = finder.find(text)
    known = ticket.project.signatures.filter(key__in=signatures_in(text)).values_list("pk", flat=True)
    scopes = [lineage.scope(pk, None) for pk in known]
    signature_ids = {pk for scope in scopes for pk in (scope.signature_id, *scope.part_ids)}
    failures = Failure.objects.filter(signature__in=signature_ids)
    named = failures.filter(test__in={lineage.test(mention.test.id) for mention in mentions})
    seen = list(named.values_list("test", "signature").distinct())
    for mention in mentions:
        test_id = lineage.test(mention.test.id)
        quoted: list[int | None] = [signature for test, signature in seen if test == test_id]
        for signature_id in quoted or [None]:
            reason = mention.reason + (" and quotes the message" if signature_id else "")
            yield Suggestion(
                ticket=ticket, signature_id=signature_id, test_id=test_id, reason=reason, exact=mention.exact
            )
    if not seen:
        for signature_id in failures.values_list("signature", flat=True).distinct():
            yield Suggestion(ticket=ticket, signature_id=signature_id, reason="quotes the message")


def _undecided(project: Project, found: list[Suggestion], lineage: Lineage) -> list[Suggestion]:
    """The suggestions that nobody has yet linked, unlinked or dismissed."""
    columns = ("ticket", "signature", "test")
    decided = [
        *Link.objects.filter(ticket__project=project).values_list(*columns),
        *Suggestion.objects.filter(ticket__project=project, dismissed=True).values_list(*columns),
    ]
    wanted = {suggestion.ticket_id for suggestion in found}
    tests: dict[int, set[int | None]] = defaultdict(set)
    signatures: dict[int, set[int | None]] = defaultdict(set)
    for ticket_id, signature_id, test_id in decided:
        scope = lineage.scope(signature_id, test_id)
        tests[ticket_id] |= scope.test_ids
        signatures[ticket_id] |= {scope.signature_id, *scope.part_ids}
        if test_id is None and ticket_id in wanted:
            tests[ticket_id].update(
                Failure.objects.filter(scope.condition()).values_list("test", flat=True).distinct()
            )
    present = set(project.tickets.values_list("pk", flat=True))  # one may have been merged meanwhile
    return [
        each
        for each in found
        if each.ticket_id in present
        and (
            each.test_id not in tests[each.ticket_id]
            if each.test_id
            else each.signature_id not in signatures[each.ticket_id]
        )
    ]


def _replace(project: Project, suggestions: list[Suggestion]) -> None:
    """Saves the new suggestions. Those that remain keep their ids, as an open page may refer to them."""
    wanted = {(each.ticket_id, each.signature_id, each.test_id): each for each in reversed(suggestions)}
    for old in pending(project):
        new = wanted.pop((old.ticket_id, old.signature_id, old.test_id), None)
        if new is None:
            old.delete()
        elif (new.reason, new.exact) != (old.reason, old.exact):
            old.reason, old.exact = new.reason, new.exact
            old.save()
    Suggestion.objects.bulk_create(wanted.values())
