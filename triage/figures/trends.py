"""One signature's failures night by night, and whether it has stopped or come back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import dropwhile

from triage.figures.window import Counts, Window
from triage.stats.stopping import chance_of_quiet, has_stopped, quiet_at_end
from triage.stats.worsening import Level, Point, Rise, dispersion, find_rise, mean

FRESH_NIGHTS = 3  # so that Monday's inbox still has Saturday's news
RECENT_NIGHTS = 7
LEAST_EXPOSURE = 0.2
CHANCE_TO_RETURN = 0.005


@dataclass
class Course:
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
    def has_stopped(self) -> bool:
        return has_stopped([point.failures > 0 for point in self.points])

    @property
    def level(self) -> Level:
        """The highest fair reading of how much it fails at present."""
        points = list(dropwhile(lambda point: not point.failures, self.points))
        if self.rise:
            points = points[-self.rise.nights :]
        highest = max(mean(points[-span:]) for span in (2, RECENT_NIGHTS, len(points)))
        return Level(highest, dispersion(points))

    def start_of_last(self, nights: int) -> date:
        """Counts the nights on which it could have struck, so that a weekly suite gets as many as a daily."""
        return self.points[-nights:][0].night if self.points else date.min

    def nights_away(self, earlier: Sequence[bool]) -> int:
        """How long it had been gone, if it has just come back. `earlier` is the nights before the window."""
        struck = [*earlier, *(point.failures > 0 for point in self.points)]
        if not any(struck[-FRESH_NIGHTS:]):
            return 0
        before = struck[: struck.index(True, -FRESH_NIGHTS)]
        away = quiet_at_end(before)
        return away if away >= RECENT_NIGHTS and chance_of_quiet(before) < CHANCE_TO_RETURN else 0


def course_of(window: Window, signature_id: int, first_seen: date | None = None) -> Course:
    """Each suite and variant weighs as much as the signature usually fails in it.

    So a night that lacks some of them is not better, and one with a new variant is not worse.
    """
    strikes = window.strikes[signature_id]
    failures, expected, whole_night = [0] * len(window.nights), [0.0] * len(window.nights), 0.0
    for lane, nights in strikes.items():
        exposure, total = window.exposure[lane], 0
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
        for count, chance in zip(nightly_totals(window, strikes), expected, strict=True)
    ]
    return Course(counts, points, first_seen)


def nightly_totals(window: Window, counts: Counts) -> list[int]:
    totals = [0] * len(window.nights)
    for nights in counts.values():
        for night, count in nights.items():
            totals[night] += count
    return totals
