"""The nightly failures of a signature, an outage or a cluster, and whether they have risen or come back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import dropwhile

from django.db.models import QuerySet

from triage.figures.clusters import Cluster
from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.outages import GOING_ON_NIGHTS, nightly_failures
from triage.figures.window import Window
from triage.models import Outage, Project
from triage.stats.stopping import chance_of_quiet, quiet_at_end
from triage.stats.worsening import Level, Point, Rise, dispersion, find_rise, mean

FRESH_NIGHTS = 3  # so that Monday's inbox still has Saturday's news
LEAST_EXPOSURE = 0.2
CHANCE_TO_RETURN = 0.005
NEW_FOR = timedelta(days=7)


@dataclass
class SignatureTrend:
    counts: list[int | None]  # for each night of the window; None where its suites did not run
    points: list[Point]  # the nights that say something about it
    first_seen: date | None

    @cached_property
    def rise(self) -> Rise | None:
        return find_rise([point for point in self.points if point.night >= (self.first_seen or date.min)])

    @cached_property
    def quiet_nights(self) -> int:
        return quiet_at_end([point.failures > 0 for point in self.points])

    @property
    def level(self) -> Level:
        """How much it fails at present: the highest of its averages over 2, 7 and all its nights."""
        points = list(dropwhile(lambda point: not point.failures, self.points))
        if self.rise:
            points = points[-self.rise.nights :]
        highest = max(mean(points[-span:]) for span in (2, RECENT_NIGHTS, len(points)))
        return Level(highest, dispersion(points))

    @property
    def is_young(self) -> bool:
        """Whether it was first seen lately enough to be new."""
        if not (self.first_seen and self.points):
            return False
        fresh = self.first_seen >= self.start_of_last(FRESH_NIGHTS)
        return fresh or self.points[-1].night - self.first_seen < NEW_FOR

    def until(self, night: date) -> "SignatureTrend":
        return SignatureTrend([], [point for point in self.points if point.night <= night], self.first_seen)

    def start_of_last(self, nights: int) -> date:
        """Counts the nights on which it could have happened, so a weekly suite gets as many as a daily."""
        return self.points[-nights:][0].night if self.points else date.min

    def nights_away(self, earlier: Sequence[bool]) -> int:
        """How long it had been gone, if it has just come back. `earlier` is the nights before the window."""
        failed = [*earlier, *(point.failures > 0 for point in self.points)]
        if not any(failed[-FRESH_NIGHTS:]):
            return 0
        before = failed[: failed.index(True, -FRESH_NIGHTS)]
        away = quiet_at_end(before)
        return away if away >= RECENT_NIGHTS and chance_of_quiet(before) < CHANCE_TO_RETURN else 0


def trend_of(window: Window, signature_id: int, first_seen: date | None = None) -> SignatureTrend:
    """Each night's failures are set against how many the suites that ran would usually give.

    So a night that lacks a suite does not look better, and one with a new variant does not look worse.
    """
    by_suite = window.by_signature[signature_id]
    failures, expected, whole_night = [0] * len(window.nights), [0.0] * len(window.nights), 0.0
    for suite, nights in by_suite.items():
        exposure, total = window.exposure[suite], 0
        for night, count in nights.items():
            if exposure[night]:
                failures[night] += count
                total += count
        if total:
            usual = total / sum(exposure)
            whole_night += usual
            expected = [so_far + usual * chance for so_far, chance in zip(expected, exposure, strict=True)]
    points = [
        Point(night, count, chance / whole_night)
        for night, count, chance in zip(window.nights, failures, expected, strict=True)
        if count or chance > LEAST_EXPOSURE * whole_night
    ]
    counts = [
        count if count or chance else None
        for count, chance in zip(window.nightly_totals(by_suite), expected, strict=True)
    ]
    return SignatureTrend(counts, points, first_seen)


def present_outages(project: Project, window: Window) -> QuerySet[Outage]:
    """Oldest first."""
    since = window.nights[-GOING_ON_NIGHTS:][0]
    return project.outages.filter(last_night__gte=since).order_by("last_night", "test_count")


def trend_of_outage(window: Window, outage: Outage) -> SignatureTrend:
    counts = nightly_failures(outage, window.nights)
    points = [Point(night, count, 1) for night, count in zip(window.nights, counts, strict=True)]
    return SignatureTrend(list(counts), points, outage.first_night)


def trend_of_cluster(window: Window, cluster: Cluster) -> SignatureTrend:
    """Its tests' failures from its first night on. A test that has passed is no longer counted."""
    failures = Counter(each.night for member in cluster.members for each in member.failures)
    suites = {(member.variant_id, cluster.suite) for member in cluster.members}
    counts = [
        failures[night]
        if night in failures
        or (night < cluster.night and any(at in window.reported.get(each, ()) for each in suites))
        else None
        for at, night in enumerate(window.nights)
    ]
    points = [
        Point(night, count, 1)
        for night, count in zip(window.nights, counts, strict=True)
        if count is not None
    ]
    return SignatureTrend(counts, points, cluster.night)
