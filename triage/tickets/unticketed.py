"""How many of some failures have no ticket."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, QuerySet

from triage.models import Failure
from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage


@dataclass(slots=True)
class Unticketed:
    total: int = 0  # with those that have a ticket
    by_signature: Counter[int] = field(default_factory=Counter)
    tests: dict[int, set[int | None]] = field(default_factory=lambda: defaultdict(set))  # by signature
    by_ticket: Counter[int] = field(default_factory=Counter)  # the other failures

    @property
    def share(self) -> Rate:
        return Rate(self.by_signature.total(), self.total)

    def largest(self, count: int) -> list[int]:
        """The ids of the signatures with the most."""
        return sorted(self.by_signature, key=lambda pk: (-self.by_signature[pk], pk))[:count]


def unticketed(coverage: Coverage, failures: QuerySet[Failure]) -> Unticketed:
    found = Unticketed()
    for signature, test, suite, count in failures.values_list("signature", "test", "suite").annotate(
        Count("pk")
    ):
        found.total += count
        tickets = coverage.tickets_for(signature, test, suite)
        found.by_ticket.update({ticket.pk: count for ticket in tickets})
        if not tickets:
            found.by_signature[signature] += count
            found.tests[signature].add(test)
    return found
