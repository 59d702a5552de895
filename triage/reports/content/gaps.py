"""Nights on which results were expected and did not come, or only in part."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from statistics import median
from typing import NamedTuple

from django.db.models import Sum

from triage.figures.freshness import HABIT_DAYS, RETIRED_DAYS
from triage.lib.dates import days_before
from triage.reports.scope import Scope
from triage.reports.weeks import Week
from triage.stats.weekdays import usual_weekdays

# A night with less than this share of its usual results is missing in part.
ENOUGH_SHARE = 0.5
WEEKS_COMPARED = 4


class Gap(NamedTuple):
    night: date
    variant: str
    results: int
    usual: int


def week_gaps(scope: Scope, week: Week) -> list[Gap]:
    """Oldest first."""
    span = days_before(week.first, HABIT_DAYS), week.last
    rows: Iterable[tuple[str, date, int]]
    if scope.is_whole:
        rows = scope.project.nights.filter(date__range=span).values_list("variant__name", "date", "runs")
    else:
        of_suites = scope.suite_nights.filter(night__range=span)
        rows = of_suites.values_list("variant__name", "night").annotate(Sum("runs"))
    by_variant: dict[str, dict[date, int]] = defaultdict(dict)
    for variant, night, runs in rows:
        if runs:
            by_variant[variant][night] = runs
    return sorted(gap for variant, runs in by_variant.items() for gap in find_gaps(variant, runs, week))


def find_gaps(variant: str, runs: Mapping[date, int], week: Week) -> list[Gap]:
    """`runs` has the variant's nights with results, up to the week's end."""
    nights = sorted(runs)
    if (week.first - nights[-1]).days > RETIRED_DAYS:
        return []
    # The week's own gaps must not pass for the habit of a young project.
    earlier = [night for night in nights if night < week.first]
    weekdays = usual_weekdays(earlier) | usual_weekdays(nights)
    gaps = []
    for night in week.nights:
        if night.weekday() not in weekdays or night < nights[0]:
            continue
        alike = [runs[each] for each in earlier if each.weekday() == night.weekday()][-WEEKS_COMPARED:]
        usual = round(median(alike or runs.values()))
        if runs.get(night, 0) < ENOUGH_SHARE * usual:
            gaps.append(Gap(night, variant, runs.get(night, 0), usual))
    return gaps
