from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby

from django.db.models import QuerySet

from triage.derive.latest_night import nights_on_the_wrong_side
from triage.lib.dates import month_of
from triage.models import Project, Result, Staleness
from triage.models.bulk import id_list


@dataclass
class PendingChanges:
    """What one pass of `derive` has to go over, in all the project's variants."""

    nights: set[date]  # whose failures may differ in any way
    nights_with_new_results: set[date]  # those of them whose counts may differ too
    signature_ids: set[int] = field(default_factory=set)  # that had or have failures in those nights
    # If nothing has changed but that these runs brought results to known nights, their ids.
    added_runs: set[int] | None = None

    @classmethod
    def pending(cls, project: Project) -> "PendingChanges":
        stale = list(project.nights.stale().values_list("date", "staleness", "added_runs"))
        stale += [(night.date, Staleness.LABELS, None) for night in nights_on_the_wrong_side(project)]
        added = [runs for *_, runs in stale]
        return cls(
            {night for night, *_ in stale},
            {night for night, staleness, _ in stale if staleness == Staleness.RESULTS},
            added_runs=None if None in added else {pk for runs in added for pk in runs or ()},
        )

    @property
    def added_results(self) -> QuerySet[Result] | None:
        return None if self.added_runs is None else Result.objects.filter(run__in=id_list(self.added_runs))


def by_month(nights: Iterable[date]) -> Iterator[tuple[date, list[date]]]:
    """A month at a time bounds the rows that one query of a long backfill reads."""
    return ((month, list(group)) for month, group in groupby(sorted(nights), month_of))
