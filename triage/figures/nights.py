"""Which nights have results, and each night's totals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet, Sum

from triage.models import Night, Outage, Project, Result, Run, Series, SignatureNight, SuiteNight
from triage.stats.rates import Rate


def counted_nights(project: Project, until: date | None = None, **only: Any) -> QuerySet[Any, date]:
    """The latest first. `only` narrows them, as in `variant=…`.

    A night in the future is left out. With no `until`, so is one that is stored but not yet counted.
    """
    last = min(until, project.tonight) if until else project.counted_until
    nights = project.nights.filter(date__lte=last, **only)
    return nights.order_by("-date").values_list("date", flat=True).distinct()


def latest_nights(project: Project, count: int, until: date | None = None, **only: Any) -> list[date]:
    """Oldest first."""
    return list(counted_nights(project, until, **only)[:count])[::-1]


def nights_after(project: Project, night: date, count: int) -> list[date]:
    """Oldest first."""
    return list(counted_nights(project, date__gt=night).reverse()[:count])


def future_runs(project: Project) -> QuerySet[Run]:
    """They are kept, but are in no verdict, inbox or mail until their night begins."""
    return project.runs.filter(night__gt=project.tonight)


def series_so_far(project: Project) -> QuerySet[Series]:
    """Without those that only runs in the future have."""
    if not future_runs(project).exists():
        return project.series.all()
    results = Result.objects.filter(series=OuterRef("pk"), night__lte=project.tonight)
    return project.series.filter(Exists(results))


def nightly_rates(project: Project, nights: Iterable[date], **only: Any) -> dict[date, Rate]:
    """`only` narrows them to some variants or suites."""
    if only:
        return _rates(SuiteNight.objects.filter(project=project, night__in=nights, **only), "night")
    return _rates(project.nights.filter(date__in=nights), "date")


def latest_rates(projects: Sequence[Project]) -> dict[int, Rate]:
    """Of each project's latest night, by the project's id."""
    return _rates(Night.objects.filter(project__in=projects, date=F("project__latest_night")), "project")


def nights_with(project: Project, nights: Sequence[date], **condition: Any) -> list[date]:
    """Those that have a SignatureNight which meets the condition, the latest first."""
    rows = SignatureNight.objects.filter(project=project, night__range=(nights[0], nights[-1]), **condition)
    return list(rows.order_by("-night").values_list("night", flat=True).distinct())


def outages_on(project: Project, nights: Iterable[date]) -> QuerySet[Outage]:
    failures = project.failures.filter(night__in=nights)
    return project.outages.filter(pk__in=failures.values("outage")).select_related("signature")


def signature_totals(project: Project, night: date) -> list[Any]:
    """Each signature's failures on one night, the largest first."""
    rows = SignatureNight.objects.filter(project=project, night=night).values("signature")
    totals = rows.annotate(
        count=Sum(F("failures") + F("run_failures")),
        suites=Count("suite", distinct=True),
        first_suite=Min("suite"),
        outages=Count("pk", filter=Q(in_outage=True)),
    )
    return list(totals.filter(count__gt=0).order_by("-count", "signature"))


def _rates(nights: QuerySet[Any], by: str) -> dict[Any, Rate]:
    totals = nights.values_list(by).annotate(Sum("failures"), Sum("runs"))
    return defaultdict(Rate, {key: Rate(failures, runs) for key, failures, runs in totals})
