"""The failures in a row that end a test's results, and the one rule for "newly failed twice running"."""

from collections.abc import Collection
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from triage.derive.series_results import RunResult, results_by_series
from triage.figures.events import RECENT_RUNS
from triage.figures.weeks import Week
from triage.models import Event, Result, Series
from triage.models.bulk import id_list
from triage.reported.outcomes import COUNTED
from triage.stats.verdict_names import Verdict


class Streak(NamedTuple):
    """One series' failures since it last passed. A long one is read back only so far as to show it is old."""

    signature_id: int  # of the latest
    failures: int
    began: date
    own_failures: int  # leaving outages out
    own_began: date
    last_night: date
    follows_a_pass: bool
    # It has failed twice outside outages, and only a few times so far or for the second time in the week.
    is_fresh: bool


def streaks_of(series_ids: Collection[int], week: Week) -> dict[int, Streak]:
    """By series, as the week ended, for those whose latest result is a failure outside an outage."""
    results = Result.objects.filter(series=OuterRef("pk"), outcome__in=COUNTED, night__lte=week.last)
    latest = results.order_by("-night", "-run__started_at", "-run").values("failure")[:1]
    earlier = results.filter(night__lt=week.first, failure__outage=None).order_by("-night")
    failing = Series.objects.filter(pk__in=id_list(series_ids)).alias(failure=Subquery(latest))
    starts = failing.filter(failure__isnull=False).values_list(
        "pk", Subquery(earlier.values("night")[RECENT_RUNS:][:1])
    )
    spans = {series: (first or date.min, week.last) for series, first in starts}
    pauses = Event.objects.filter(
        series__in=id_list(spans), verdict=Verdict.INACTIVE, known_on__lte=week.last
    )
    paused_on = dict(pauses.order_by("known_on").values_list("series", "known_on"))
    return {
        series: _streak(own, week, paused_on.get(series, date.min))
        for series, own in results_by_series(spans).items()
        if own[-1].signature_id and not own[-1].outage_id
    }


def _streak(results: list[RunResult], week: Week, paused_on: date) -> Streak:
    latest = results[-1]
    # A test that still fails as it did in an outage has been failing since then. Other outages are left out.
    runs = [each for each in results if not each.outage_id or each.signature_id == latest.signature_id]
    failed = list(takewhile(lambda each: each.signature_id, reversed(runs)))[::-1]
    own = [each for each in failed if not each.outage_id]
    is_fresh = (
        len(own) >= 2
        and (len(failed) <= RECENT_RUNS or failed[1].night in week)
        and paused_on <= failed[1].night  # a broken test that comes back from being inactive is no news
    )
    return Streak(
        signature_id=latest.signature_id or 0,
        failures=len(failed),
        began=failed[0].night,
        own_failures=len(own),
        own_began=own[0].night,
        last_night=latest.night,
        follows_a_pass=len(failed) < len(runs),
        is_fresh=is_fresh,
    )
