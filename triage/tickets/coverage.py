"""Which tickets cover a failure. Load a project's links once, and then ask as often as needed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Prefetch, prefetch_related_objects

from triage.models import Failure, Project, Signature, Test
from triage.tickets.models import Link, Ticket, Verification
from triage.tickets.scopes import Lineage, LinkScope
from triage.tickets.trackers import State
from triage.tickets.verification import FixState

# Nobody is working on such a ticket, and nothing was fixed, so it covers no failure.
CLOSED_UNFIXED = (State.DUPLICATE, State.NOT_PLANNED)
LATEST_FAILURES = 2_000

FailureKind = tuple[int, int | None, str]  # a signature's id, a test's id and a suite


@dataclass(frozen=True, slots=True)
class TicketStatus:
    """Where an inbox row stands with its tickets. Only a `ticketed` one needs no decision."""

    tickets: list[Ticket]
    ticketed: bool
    # Suites in which it fails now, and had not when it was linked. Linking it again accepts them.
    spread_to: list[str]
    # Tickets whose fix did not hold, unless others have taken over from them.
    failed_again: list[Ticket]
    # Tickets that were closed as a duplicate or as not planned, unless others have taken over from them.
    closed_unfixed: list[Ticket]


class Coverage:
    """Takes one query for a project with no links, and at most six for any other."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.scopes: dict[Link, LinkScope] = {}
        self._by_signature: dict[int | None, list[Link]] = defaultdict(list)
        self._by_test: dict[int | None, list[Link]] = defaultdict(list)
        self._by_outage: dict[int | None, list[Link]] = defaultdict(list)
        live = Link.objects.live().filter(ticket__project=project).order_by("pk")
        links = list(live.select_related("ticket").defer("ticket__body", "ticket__comment_text"))
        if not links:
            return
        tickets: dict[int, Ticket] = {}
        for link in links:
            link.ticket = tickets.setdefault(link.ticket_id, link.ticket)
            link.ticket.project = project
        load_verifications([each for each in tickets.values() if each.fix_state == FixState.FAILED_AGAIN])
        lineage = Lineage(project)
        for link in links:
            scope = self.scopes[link] = lineage.scope(link.signature_id, link.test_id, link.suites)
            for test_id in scope.test_ids:
                self._by_test[test_id].append(link)
            for signature_id in () if scope.test_ids else {scope.signature_id, *scope.part_ids}:
                self._by_signature[signature_id].append(link)
            for outage_id in scope.outage_ids:
                self._by_outage[outage_id].append(link)

    def links_for(
        self, signature_id: int | None, test_id: int | None, suite: str, outage_id: int | None = None
    ) -> list[Link]:
        candidates = [*self._by_test.get(test_id, ()), *self._by_signature.get(signature_id, ())]
        candidates += [link for link in self._by_outage.get(outage_id, ()) if link not in candidates]
        failure = signature_id, test_id, suite, outage_id
        return [link for link in candidates if self.scopes[link].covers(*failure)]

    def linked_tickets(
        self, signature_id: int | None, test_id: int | None, suite: str, outage_id: int | None = None
    ) -> list[Ticket]:
        """For one failure, however they were closed. `test_id` is None for a failure of the run."""
        return _tickets(self.links_for(signature_id, test_id, suite, outage_id))

    def tickets_for(
        self, signature_id: int | None, test_id: int | None, suite: str, outage_id: int | None = None
    ) -> list[Ticket]:
        """Those of its linked tickets that cover it."""
        linked = self.linked_tickets(signature_id, test_id, suite, outage_id)
        return [ticket for ticket in linked if ticket.state not in CLOSED_UNFIXED]

    def ticket_status(self, signature_id: int, failing: Iterable[tuple[int | None, str]]) -> TicketStatus:
        """`failing` has the test id (None for a failure of the run) and suite of each present failure."""
        kinds = {(signature_id, test_id, suite) for test_id, suite in failing}
        return _status({kind: self.links_for(*kind) for kind in kinds})

    def status_of_tests(self, failing: Iterable[FailureKind]) -> TicketStatus:
        """Like `ticket_status`, but a link to a whole signature does not count."""
        return _status({kind: [link for link in self.links_for(*kind) if link.test_id] for kind in failing})


def links_about(project: Project, signature: Signature | None, test: Test | None) -> list[Link]:
    """The links that cover a signature, a test or a signature within a test. Open tickets' come first."""
    coverage = Coverage(project)
    if not coverage.scopes:
        return []
    given = {name: each for name, each in {"signature": signature, "test": test}.items() if each}
    latest = Failure.objects.so_far().filter(**given).order_by("-night")[:LATEST_FAILURES]
    failures = set(latest.values_list("signature", "test", "suite", "outage"))
    found = {link for failure in failures for link in coverage.links_for(*failure)}
    for link, scope in coverage.scopes.items():  # whose failures are older, or yet to come
        if (not test or test.pk in scope.test_ids) and (not signature or signature.pk == scope.signature_id):
            found.add(link)
    return sorted(found, key=lambda link: (not link.ticket.is_open, -link.ticket_id, link.pk))


def _status(links: dict[FailureKind, list[Link]]) -> TicketStatus:
    spread_to: set[str] = set()
    failed_again: list[Link] = []
    closed: list[Link] = []
    handled = []
    for (signature_id, _, suite), linked in links.items():
        covering = [link for link in linked if link.ticket.state not in CLOSED_UNFIXED]
        holding = [link for link in covering if not _came_back(link.ticket, signature_id)]
        handled.append(any(not link.suites or suite in link.suites for link in holding))
        if not handled[-1]:
            failed_again += [link for link in covering if link not in holding]
            closed += [] if covering else linked
            spread_to |= {suite} if holding else set()
    every = _tickets(link for linked in links.values() for link in linked)
    ticketed = bool(handled) and all(handled)
    return TicketStatus(every, ticketed, sorted(spread_to), _tickets(failed_again), _tickets(closed))


def load_verifications(tickets: list[Ticket]) -> None:
    """In one query, for pages that show them."""
    verifications = Verification.objects.select_related("variant")
    prefetch_related_objects(tickets, Prefetch("verifications", verifications))


def _came_back(ticket: Ticket, signature_id: int) -> bool:
    if ticket.fix_state != FixState.FAILED_AGAIN:
        return False
    return any(signature_id in verification.recurred for verification in ticket.verifications.all())


def _tickets(links: Iterable[Link]) -> list[Ticket]:
    return sorted({link.ticket for link in links}, key=lambda ticket: ticket.pk)
