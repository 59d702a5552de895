"""Tests that had been passing, and have now failed at least twice in a row. Outages are left out."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from triage.figures.weeks import Week
from triage.models import Result, Series
from triage.models.bulk import in_batches
from triage.reported.outcomes import COUNTED, Outcome
from triage.stats.history import PASSING_STREAK


class Repeat(NamedTuple):
    since: date
    failures: int


def new_repeats(series_ids: Collection[int], week: Week) -> dict[int, Repeat]:
    """By series, those whose second failure came in the week, and that had not passed again when it ended."""
    counted = Result.objects.filter(outcome__in=COUNTED, failure__outage=None).order_by(
        "-night", "-run__started_at", "-run"
    )
    earlier = counted.filter(series=OuterRef("pk"), night__lt=week.first)
    # The first failure may be the last run before the week, and the passes come before that.
    outcomes = [Subquery(earlier.values("outcome")[back : back + 1]) for back in range(PASSING_STREAK + 1)]
    found = {}
    for ids in in_batches(series_ids):
        in_week = defaultdict(list)
        results = counted.filter(series__in=ids, night__range=week.bounds)
        for series, night, outcome in results.values_list("series", "night", "outcome"):
            in_week[series].append((night, outcome))
        rows = Series.objects.filter(pk__in=list(in_week))
        for series, night, *before in rows.values_list(
            "pk", Subquery(earlier.values("night")[:1]), *outcomes
        ):
            runs = in_week[series] + [(night, outcome) for outcome in before if outcome]
            failed = list(takewhile(lambda run: run[1] == Outcome.FAILED, runs))
            had_passed = all(outcome != Outcome.FAILED for _, outcome in runs[len(failed) :][:PASSING_STREAK])
            if had_passed and 2 <= len(failed) <= len(in_week[series]) + 1:
                found[series] = Repeat(failed[-1][0], len(failed))
    return found
