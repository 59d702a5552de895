"""Tests that had been passing, and have now failed at least twice in a row outside outages."""

from collections.abc import Collection
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from triage.derive.series_results import results_by_series
from triage.figures.events import RECENT_RUNS
from triage.figures.weeks import Week
from triage.models import Event, Result, Series
from triage.models.bulk import in_batches
from triage.reported.outcomes import COUNTED, Outcome
from triage.stats.history import PASSING_STREAK
from triage.stats.verdict_names import Verdict


class Repeat(NamedTuple):
    since: date
    failures: int


def new_repeats(series_ids: Collection[int], week: Week) -> dict[int, Repeat]:
    """By series, as the week ended: those with few failures so far, or whose second came in the week."""
    earlier = Result.objects.filter(
        series=OuterRef("pk"), night__lt=week.first, outcome__in=COUNTED, failure__outage=None
    )
    far_enough = Subquery(earlier.order_by("-night").values("night")[RECENT_RUNS + PASSING_STREAK :][:1])
    spans = {
        series: (first or date.min, week.last)
        for ids in in_batches(series_ids)
        for series, first in Series.objects.filter(pk__in=ids).values_list("pk", far_enough)
    }
    found = {}
    for series, results in results_by_series(spans).items():
        # A test that still fails as it did in an outage has been failing since then.
        same = results[-1].signature_id
        runs = [each for each in reversed(results) if not each.outage_id or each.signature_id == same]
        failed = list(takewhile(lambda each: each.outcome == Outcome.FAILED, runs))
        had_passed = all(each.outcome != Outcome.FAILED for each in runs[len(failed) :][:PASSING_STREAK])
        if (
            had_passed
            and sum(not each.outage_id for each in failed) >= 2
            and (len(failed) <= RECENT_RUNS or failed[-2].night in week)
        ):
            found[series] = Repeat(failed[-1].night, len(failed))
    # A broken test that comes back from being inactive is no news.
    pauses = Event.objects.filter(verdict=Verdict.INACTIVE, known_on__lte=week.last)
    paused = {
        series
        for ids in in_batches(found)
        for series, night in pauses.filter(series__in=ids).values_list("series", "known_on")
        if night > found[series].since
    }
    return {series: repeat for series, repeat in found.items() if series not in paused}
