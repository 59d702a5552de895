from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby

from triage.lib.dates import month_of
from triage.models import Project, Staleness


@dataclass
class PendingChanges:
    """What one pass of `derive` has to go over, in all the project's variants."""

    nights: set[date]  # whose failures may differ in any way
    nights_with_new_results: set[date]  # those of them whose counts may differ too
    signature_ids: set[int] = field(default_factory=set)  # that had or have failures in those nights

    @classmethod
    def pending(cls, project: Project) -> "PendingChanges":
        stale = list(project.nights.stale().values_list("date", "staleness"))
        return cls(
            {night for night, _ in stale},
            {night for night, staleness in stale if staleness == Staleness.RESULTS},
        )


def by_month(nights: Iterable[date]) -> Iterator[tuple[date, list[date]]]:
    """Working a month at a time keeps the memory of a long backfill flat."""
    return ((month, list(group)) for month, group in groupby(sorted(nights), month_of))
