"""What a report says of data that it lacks."""

from datetime import date

from django.db.models import Max
from django.utils import timezone

from triage.figures.completeness import WHOLE_SHARE, Completeness, incomplete_nights
from triage.figures.freshness import GRACE
from triage.figures.rhythm import Rhythm
from triage.figures.weeks import Week
from triage.lib.dates import add_months
from triage.lib.wording import some_of
from triage.models import Result, SeriesMonth
from triage.reported.outcomes import COUNTED
from triage.reports.content.sections import Item, Section, link
from triage.reports.scope import Scope


def missing_nights(scope: Scope, week: Week, rhythm: Rhythm) -> tuple[Section, list[date]]:
    project, now = scope.project, timezone.now()
    url = link(project, "grid", until=week.last.isoformat(), **scope.page_filters)
    variants = dict(project.variants.values_list("pk", "name"))
    items = {}
    for night, arrived in incomplete_nights(project, week, **scope.of_its_suites).items():
        if night < project.night_of(now):
            detail = _shortfall(arrived, variants) if arrived else "No results."
            if night >= project.night_of(now - GRACE):
                detail += " They may still be on their way."
            items[night] = Item(f"{night:%A} {night.day} {night:%B}", url, detail)
    title = "Nights with missing data" if rhythm.is_nightly else "Missing data"
    return Section(title, list(items.values()), len(items), url, "warn"), list(items)


def _shortfall(arrived: Completeness, variants: dict[int, str]) -> str:
    short = [pk for pk in variants if not arrived.of_variants([pk]).is_whole] or list(variants)
    arrived = arrived.of_variants(short)
    usual = round(sum(arrived.usual.values()))
    where = f" from {some_of([variants[pk] for pk in short])}" if len(variants) > 1 else ""
    if not arrived.results:
        return f"No results{where}."
    suites = sorted({suite for _, suite in arrived.missing + arrived.without_results})
    if arrived.results < WHOLE_SHARE * usual or not suites:
        return f"Only {arrived.results:,} of the usual {usual:,} results{where}."
    return f"No results for {some_of(suites)}{where}."


def latest_results(scope: Scope, before: date) -> date | None:
    """The last earlier night on which one of the scope's tests passed or failed."""
    if scope.share:
        months = SeriesMonth.objects.filter(series__in=scope.series, runs__gt=0, month__lt=before)
        month = months.aggregate(latest=Max("month"))["latest"]
        results = Result.objects.filter(series__in=scope.series, outcome__in=COUNTED, night__lt=before)
        return month and results.filter(night__gte=add_months(month, -1)).aggregate(last=Max("night"))["last"]
    earlier = scope.suite_nights.filter(runs__gt=0, night__lt=before)
    return earlier.order_by("-night").values_list("night", flat=True).first()
