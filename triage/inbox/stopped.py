"""Signatures that were trouble and are no longer seen, each with what its tests have done since."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef

from triage.figures.endings import Ending, signature_endings
from triage.inbox.filtering import Filters
from triage.lib.dates import days_before
from triage.models import Failure, Project, Signature
from triage.tickets.coverage import Coverage
from triage.tickets.models import Ticket

WITHIN_DAYS = 365
FEWEST_FAILURES = 5
MOST = 300
HALF_WEIGHT_DAYS = 30


class QuietSignature(NamedTuple):
    signature: Signature
    ending: Ending
    tickets: list[Ticket]


def stopped_signatures(
    project: Project, night: date, active: Collection[int], filters: Filters
) -> list[Signature]:
    """The latest first. What ended as an outage is shown as that instead."""
    last_failures = Failure.objects.filter(signature=OuterRef("pk"), night=OuterRef("last_seen"), outage=None)
    signatures = project.signatures.filter(
        Exists(filters.narrow_failures(last_failures)),
        last_seen__range=(days_before(night, WITHIN_DAYS), days_before(night, 1)),
        first_seen__lt=F("last_seen"),
        failure_count__gte=FEWEST_FAILURES,
    )
    largest = signatures.exclude(pk__in=active).order_by("-failure_count", "key")[:MOST]
    return sorted(largest, key=lambda signature: signature.last_seen or night, reverse=True)


def with_endings(
    project: Project, signatures: Sequence[Signature], coverage: Coverage
) -> list[QuietSignature]:
    """Those that have stopped come first. Otherwise the order is kept."""
    endings = signature_endings(project, signatures)
    tickets: dict[int | None, dict[Ticket, None]] = defaultdict(dict)
    for link, scope in coverage.scopes.items():
        tickets[scope.signature_id][link.ticket] = None
    found = [QuietSignature(each, endings[each.pk], list(tickets[each.pk])) for each in signatures]
    return sorted(found, key=lambda each: not each.ending.stopped)


def most_notable(stopped: Sequence[Signature], night: date, count: int) -> list[Signature]:
    """The large and the recent, in the order given."""

    def weight(signature: Signature) -> float:
        return signature.failure_count / (
            1 + (night - (signature.last_seen or night)).days / HALF_WEIGHT_DAYS
        )

    chosen = set(sorted(stopped, key=weight, reverse=True)[:count])
    return [signature for signature in stopped if signature in chosen]
