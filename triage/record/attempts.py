"""Joins a test's attempts, from any number of deliveries, into one result."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from triage.models import Delivery
from triage.reported.outcomes import Outcome, outcome_of

UNDATED = datetime.min.replace(tzinfo=UTC)


class AttemptRow(NamedTuple):
    """The columns that Result and Attempt share."""

    delivery_id: int
    outcome: int
    duration: float | None
    message_id: int | None
    inherited: bool
    log_url: str


def in_order(attempts: Sequence[AttemptRow], deliveries: Mapping[int, Delivery]) -> list[AttemptRow]:
    """Sorts attempts into the order they ran, and drops those that a later delivery merely repeats."""
    by_delivery: dict[int, list[AttemptRow]] = defaultdict(list)
    for attempt in attempts:
        by_delivery[attempt.delivery_id].append(attempt)

    def place(delivery_id: int) -> tuple[object, ...]:
        delivery = deliveries[delivery_id]
        # On a tie the failure comes first, because CI does not re-run a test that passed.
        passed = by_delivery[delivery_id][-1].outcome != Outcome.FAILED
        return delivery.ci_attempt, delivery.started_at or UNDATED, passed, delivery.digest

    ordered: list[AttemptRow] = []
    for delivery_id in sorted(by_delivery, key=place):
        known = Counter(map(contents, ordered))
        for attempt in by_delivery[delivery_id]:
            known[contents(attempt)] -= 1
            if known[contents(attempt)] < 0:
                ordered.append(attempt)
    return ordered


def as_result(attempts: Sequence[AttemptRow]) -> AttemptRow:
    """The first attempt that decided the result (a failed one, if any), with the overall outcome."""
    outcome = outcome_of([Outcome(attempt.outcome) for attempt in attempts])
    deciding = Outcome.FAILED if outcome == Outcome.PASSED_ON_RETRY else outcome
    return next(each for each in attempts if each.outcome == deciding)._replace(outcome=outcome.value)


def contents(attempt: AttemptRow) -> tuple[object, ...]:
    return attempt.outcome, attempt.duration, attempt.message_id
