"""What a report says of data that it lacks."""

from datetime import date
from itertools import groupby

from django.db.models import Max
from django.utils import timezone

from triage.figures.freshness import GRACE
from triage.lib.dates import add_months
from triage.lib.wording import some_of
from triage.models import Result, SeriesMonth
from triage.reported.outcomes import COUNTED
from triage.reports.content.gaps import Gap, week_gaps
from triage.reports.content.sections import Item, Section, link
from triage.reports.scope import Scope
from triage.reports.weeks import Week


def missing_nights(scope: Scope, week: Week) -> Section:
    project = scope.project
    now = timezone.now()
    gaps = [gap for gap in week_gaps(scope, week) if gap.night < project.night_of(now)]
    has_variants = bool(gaps) and project.variants.count() > 1
    url = link(project, "grid", until=week.last.isoformat(), **scope.page_filters)
    items = []
    for night, of_night in groupby(gaps, lambda gap: gap.night):
        detail = _shortfall(list(of_night), has_variants)
        if night >= project.night_of(now - GRACE):
            detail += " They may still be on their way."
        items.append(Item(f"{night:%A} {night.day} {night:%B}", url, detail))
    return Section("Nights with missing data", items, len(items), url, "warn")


def _shortfall(gaps: list[Gap], has_variants: bool) -> str:
    results, usual = sum(gap.results for gap in gaps), sum(gap.usual for gap in gaps)
    where = f" from {some_of([gap.variant for gap in gaps])}" if has_variants else ""
    return f"Only {results:,} of the usual {usual:,} results{where}." if results else f"No results{where}."


def latest_results(scope: Scope, before: date) -> date | None:
    """The last earlier night on which one of the scope's tests passed or failed."""
    if scope.owner:
        months = SeriesMonth.objects.filter(series__in=scope.series, runs__gt=0, month__lt=before)
        month = months.aggregate(latest=Max("month"))["latest"]
        results = Result.objects.filter(series__in=scope.series, outcome__in=COUNTED, night__lt=before)
        return month and results.filter(night__gte=add_months(month, -1)).aggregate(last=Max("night"))["last"]
    earlier = scope.suite_nights.filter(runs__gt=0, night__lt=before)
    return earlier.order_by("-night").values_list("night", flat=True).first()
