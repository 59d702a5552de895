"""The tests that CI still reports, but has only skipped since they last passed or failed."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from django.db.models import Max, Sum

from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.nights import latest_nights
from triage.lib.dates import add_months, month_of
from triage.models import Project, Result, SeriesMonth, Variant
from triage.models.bulk import in_batches
from triage.reported.outcomes import COUNTED, Outcome


class SkipStreak(NamedTuple):
    series_id: int
    since: date
    last: date
    skips: int
    has_run: bool  # before the streak
    message_id: int | None  # of the latest skip


def skip_streaks(project: Project, variant: Variant | None = None, suite: str = "") -> list[SkipStreak]:
    """A test that is no longer reported at all was removed, and has none."""
    latest: dict[int, tuple[date, int | None]] = {}
    for each in [variant] if variant else project.variants.all():
        runs = project.runs.filter(
            variant=each, night__in=latest_nights(project, RECENT_NIGHTS, variant=each)
        )
        skips = Result.objects.filter(run__in=runs, outcome=Outcome.SKIPPED)
        skips = skips.filter(series__test__suite=suite) if suite else skips
        rows = skips.order_by("night", "run__started_at").values_list("series", "night", "message")
        latest |= {series: (night, message) for series, night, message in rows}
    return [streak for ids in in_batches(latest) for streak in _streaks({pk: latest[pk] for pk in ids})]


def _streaks(latest: dict[int, tuple[date, int | None]]) -> list[SkipStreak]:
    """Whole months come from the prepared counts, so years of skips are not read one by one."""
    months = SeriesMonth.objects.filter(series__in=list(latest))
    ran_in = dict(months.filter(runs__gt=0).values_list("series").annotate(Max("month")))
    later: dict[int, dict[date, int]] = defaultdict(dict)
    for pk, month, count in months.filter(skips__gt=0).values_list("series", "month").annotate(Sum("skips")):
        if month > ran_in.get(pk, date.min):
            later[pk][month] = count
    edges = _results_in({*ran_in.items(), *((pk, min(counts)) for pk, counts in later.items())})
    streaks = []
    for pk, (last, message) in latest.items():
        # A night on which one job skipped it and another ran it is no part of the streak.
        ran_on = max((night for night, skipped in edges[pk] if not skipped), default=date.min)
        nights = [night for night, skipped in edges[pk] if night > ran_on]
        if nights:
            skips = sum(month_of(night) not in later[pk] for night in nights) + sum(later[pk].values())
            streaks.append(SkipStreak(pk, min(nights), last, skips, pk in ran_in, message))
    return streaks


def _results_in(series_months: Collection[tuple[int, date]]) -> dict[int, list[tuple[date, bool]]]:
    """By series: each result's night, and whether it was skipped."""
    found = defaultdict(list)
    for month in {month for _, month in series_months}:
        results = Result.objects.filter(
            series__in=[pk for pk, each in series_months if each == month],
            night__gte=month,
            night__lt=add_months(month, 1),
            outcome__in=(*COUNTED, Outcome.SKIPPED),
        )
        for pk, night, outcome in results.values_list("series", "night", "outcome"):
            found[pk].append((night, outcome == Outcome.SKIPPED))
    return found
