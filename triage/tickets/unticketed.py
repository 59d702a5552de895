"""How many of some failures have no ticket."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, QuerySet

from triage.models import Failure, Outage, Project, Signature
from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage

# A signature's id. An outage with no common error is one kind too, and adds its own id.
Kind = tuple[int, int | None]


class UnticketedKind(NamedTuple):
    signature: Signature
    outage: Outage | None
    failures: int
    tests: int


@dataclass(slots=True)
class Unticketed:
    project: Project
    total: int = 0  # with those that have a ticket
    by_kind: Counter[Kind] = field(default_factory=Counter)
    tests: dict[Kind, set[int | None]] = field(default_factory=lambda: defaultdict(set))
    by_ticket: Counter[int] = field(default_factory=Counter)  # the other failures

    @property
    def share(self) -> Rate:
        return Rate(self.by_kind.total(), self.total)

    def largest(self, count: int) -> list[UnticketedKind]:
        kinds = sorted(self.by_kind, key=lambda kind: (-self.by_kind[kind], kind[0], kind[1] or 0))[:count]
        signatures = self.project.signatures.in_bulk([pk for pk, _ in kinds])
        outages = self.project.outages.in_bulk([pk for _, pk in kinds if pk])
        return [
            UnticketedKind(
                signatures[kind[0]], outages.get(kind[1]), self.by_kind[kind], len(self.tests[kind] - {None})
            )
            for kind in kinds
        ]


def unticketed(coverage: Coverage, failures: QuerySet[Failure]) -> Unticketed:
    found = Unticketed(coverage.project)
    scattered = {each.pk: each.signature_id for each in coverage.project.outages.scattered()}
    rows = failures.values_list("signature", "test", "suite", "outage").annotate(Count("pk"))
    for signature, test, suite, outage, count in rows:
        found.total += count
        tickets = coverage.tickets_for(signature, test, suite, outage)
        for ticket in tickets:
            found.by_ticket[ticket.pk] += count
        if not tickets:
            kind = (scattered[outage], outage) if outage in scattered else (signature, None)
            found.by_kind[kind] += count
            found.tests[kind].add(test)
    return found
