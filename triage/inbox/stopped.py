"""Signatures that were trouble and have stopped, so that a fix or a recovery of the cloud can be seen."""

from collections.abc import Collection, Sequence
from datetime import date

from django.db.models import Exists, F, OuterRef

from triage.inbox.filtering import Filters
from triage.lib.dates import days_before
from triage.models import Failure, Project, Signature
from triage.stats.verdict_names import Verdict

WITHIN_DAYS = 365
FEWEST_FAILURES = 5
MOST = 300
HALF_WEIGHT_DAYS = 30


def stopped_signatures(
    project: Project, night: date, active: Collection[int], filters: Filters
) -> list[Signature]:
    """The latest first, each with `still_runs`. What ended as an outage is shown as that instead."""
    last_failures = Failure.objects.filter(signature=OuterRef("pk"), night=OuterRef("last_seen"), outage=None)
    signatures = project.signatures.filter(
        Exists(filters.narrow_failures(last_failures)),
        last_seen__range=(days_before(night, WITHIN_DAYS), days_before(night, 1)),
        first_seen__lt=F("last_seen"),
        failure_count__gte=FEWEST_FAILURES,
    )
    signatures = signatures.annotate(
        still_runs=Exists(last_failures.exclude(series__verdict=Verdict.INACTIVE))
    )
    largest = signatures.exclude(pk__in=active).order_by("-failure_count", "key")[:MOST]
    return sorted(largest, key=lambda signature: signature.last_seen or night, reverse=True)


def most_notable(stopped: Sequence[Signature], night: date, count: int) -> list[Signature]:
    """The large and the recent, in the order given."""

    def weight(signature: Signature) -> float:
        return signature.failure_count / (
            1 + (night - (signature.last_seen or night)).days / HALF_WEIGHT_DAYS
        )

    chosen = set(sorted(stopped, key=weight, reverse=True)[:count])
    return [signature for signature in stopped if signature in chosen]
