"""How much of last week's failures has no ticket."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count

from triage.stats.rates import Rate
from triage.tickets.coverage import Coverage


@dataclass(frozen=True, slots=True)
class Unticketed:
    share: Rate  # failures with no ticket, of all failures
    by_signature: Counter[int]
    by_ticket: Counter[int]  # the other failures


def unticketed(coverage: Coverage, last_night: date | None) -> Unticketed:
    """Over the seven days that end with `last_night`."""
    by_signature: Counter[int] = Counter()
    by_ticket: Counter[int] = Counter()
    total = 0
    if last_night:
        week = coverage.project.failures.listed().filter(night__range=(last_night - timedelta(6), last_night))
        for signature_id, test_id, suite, count in week.values_list("signature", "test", "suite").annotate(
            Count("pk")
        ):
            total += count
            tickets = coverage.tickets_for(signature_id, test_id, suite)
            by_ticket.update({ticket.pk: count for ticket in tickets})
            if not tickets:
                by_signature[signature_id] += count
    return Unticketed(Rate(by_signature.total(), total), by_signature, by_ticket)
