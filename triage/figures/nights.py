"""Reads the window from the prepared figures, in three queries."""

from datetime import date
from typing import Any

from django.db.models import CharField, F, QuerySet
from django.db.models.functions import Cast

from triage.figures.window import Counts, Lane, Window
from triage.models import Project, SignatureNight, SuiteNight

WINDOW_NIGHTS = 28
# Dates are read as text, because parsing one for each of many thousand rows is most of a query's time.
DAY = Cast("night", CharField())


def counted_nights(project: Project, until: date | None = None) -> QuerySet[Any, date]:
    """The latest first. With no `until`, a night that is stored but not yet counted is not among them."""
    nights = project.nights.filter(date__lte=until or project.latest_night or date.min)
    return nights.order_by("-date").values_list("date", flat=True).distinct()


def latest_nights(project: Project, count: int, until: date | None = None) -> list[date]:
    """Oldest first."""
    return list(counted_nights(project, until)[:count])[::-1]


def load_window(project: Project, until: date | None = None) -> Window:
    """Ends at the night `until`, or else at the project's latest, which must exist."""
    window = Window(latest_nights(project, WINDOW_NIGHTS, until))
    places = {night.isoformat(): place for place, night in enumerate(window.nights)}
    scope = {"project": project, "night__in": window.nights}

    results = F("runs") + F("skips") + F("interrupted")
    suites = SuiteNight.objects.filter(**scope).values_list("variant", "suite", DAY, "runs", results)
    for variant, suite, day, runs, reported in suites:
        window.runs[variant, suite][places[day]] = runs
        window.reported[variant, suite][places[day]] = reported

    signatures = SignatureNight.objects.filter(**scope).values_list(
        "signature", "variant", "suite", DAY, "in_outage", "failures", "run_failures"
    )
    for signature, variant, suite, day, in_outage, failures, run_failures in signatures:
        lane, night = (variant, suite), places[day]
        strikes = window.outage_strikes if in_outage else window.strikes
        _add(strikes[signature], lane, night, failures + run_failures)
        _add(window.outage_failures if in_outage else window.failures, lane, night, failures)
        if in_outage:
            _add(window.runs, lane, night, -failures)
        if run_failures:
            _add(window.reported, lane, night, 0)
            if not in_outage:
                _add(window.run_failures, lane, night, run_failures)
    return window


def _add(counts: Counts, lane: Lane, night: int, count: int) -> None:
    nights = counts[lane]
    nights[night] = nights.get(night, 0) + count
