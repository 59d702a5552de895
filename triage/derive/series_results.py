"""Reads some series' results with their commits, to tell how a failure ended."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from django.db.models import Q

from triage.models import Result
from triage.models.bulk import DAY, in_batches
from triage.reported.outcomes import COUNTED


class RunResult(NamedTuple):
    night: date
    outcome: int
    commit: str
    signature_id: int | None
    outage_id: int | None


def results_by_series(spans: Mapping[int, tuple[date, date]]) -> dict[int, list[RunResult]]:
    """Each series' passes and failures between its two nights, oldest first."""
    columns = ("series", DAY, "outcome", "run__commit", "failure__signature", "failure__outage")
    found = defaultdict(list)
    for batch in in_batches(spans):
        alike = defaultdict(list)
        for series in batch:
            alike[spans[series]].append(series)
        wanted = Q(*(Q(series__in=ids, night__range=span) for span, ids in alike.items()), _connector=Q.OR)
        results = Result.objects.filter(wanted, outcome__in=COUNTED).order_by("night", "run__started_at")
        for series, night, *rest in results.values_list(*columns):
            found[series].append(RunResult(date.fromisoformat(night), *rest))
    return found
