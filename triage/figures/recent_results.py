"""Some tests' passes and failures in order, for the rules that ask what a test had been doing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from triage.models import Result
from triage.models.bulk import DAY, in_batches, plain_list
from triage.reported.outcomes import COUNTED, Outcome


class RecentResult(NamedTuple):
    night: date
    run_id: int
    signature_id: int | None  # None for a pass
    in_outage: bool
    passed_on_retry: bool = False

    @property
    def failed(self) -> bool:
        return self.signature_id is not None


def recent_results(series_ids: Iterable[int], first: date, last: date) -> dict[int, list[RecentResult]]:
    """By series, oldest first."""
    found = defaultdict(list)
    for batch in in_batches(series_ids):
        results = Result.objects.filter(
            series__in=plain_list(batch), night__range=(first, last), outcome__in=COUNTED
        )
        rows = results.order_by("night", "run__started_at", "run").values_list(
            "series", DAY, "run", "failure__signature", "failure__outage", "outcome"
        )
        for series, day, run, signature, outage, outcome in rows:
            retried = outcome == Outcome.PASSED_ON_RETRY
            found[series].append(
                RecentResult(date.fromisoformat(day), run, signature, outage is not None, retried)
            )
    return found


def passes_at_end(results: Sequence[RecentResult]) -> list[RecentResult]:
    """The latest first. An outage does not interrupt them."""
    own = (each for each in reversed(results) if not each.in_outage)
    return list(takewhile(lambda each: not each.failed, own))
