"""Whether all of a night's results are in. The inbox, the night's page and the mail all ask here."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from statistics import median
from typing import Any

from triage.figures.freshness import RETIRED_DAYS, scheduled_weekdays
from triage.figures.rhythm import rhythm_of
from triage.figures.weeks import DAYS, Week
from triage.figures.window import WINDOW_NIGHTS, VariantSuite, Window, load_window
from triage.models import Project

RECENT_NIGHTS = 7
SAME_WEEKDAYS = 3
WHOLE_SHARE = 0.85  # of the usual number of results


@dataclass(frozen=True)
class Completeness:
    reported: dict[VariantSuite, int]  # the results of each suite that is in
    usual: dict[VariantSuite, float]  # of each suite that is in or is expected

    @property
    def present(self) -> list[VariantSuite]:
        return sorted(self.reported)

    @property
    def missing(self) -> list[VariantSuite]:
        return sorted(self.usual.keys() - self.reported.keys())

    @property
    def without_results(self) -> list[VariantSuite]:
        """Suites whose run failed before any test reported."""
        return [suite for suite in self.present if not self.reported[suite]]

    @property
    def expected(self) -> int:
        return len(self.usual)

    @property
    def results(self) -> int:
        return sum(self.reported.values())

    @property
    def usual_results(self) -> int:
        """Of the suites that are in."""
        return round(sum(self.usual[suite] for suite in self.reported))

    @property
    def short_of_results(self) -> bool:
        return self.results < WHOLE_SHARE * self.usual_results

    @property
    def is_whole(self) -> bool:
        return not (self.missing or self.without_results or self.short_of_results)

    def of_variants(self, ids: Collection[int]) -> "Completeness":
        return Completeness(
            {suite: count for suite, count in self.reported.items() if suite[0] in ids},
            {suite: count for suite, count in self.usual.items() if suite[0] in ids},
        )

    def of_suites(self, names: Collection[str]) -> "Completeness":
        return Completeness(
            {suite: count for suite, count in self.reported.items() if suite[1] in names},
            {suite: count for suite, count in self.usual.items() if suite[1] in names},
        )


def completeness(window: Window, night: int | None = None) -> Completeness:
    """Of the night at this index, or else of the latest. It is judged by the nights before it alone."""
    night = window.latest if night is None else night
    reported, usual = {}, {}
    for suite, counts in window.reported.items():
        earlier = {each: count for each, count in counts.items() if night - WINDOW_NIGHTS < each < night}
        lately = [count for each, count in earlier.items() if each >= night - RECENT_NIGHTS]
        if night in counts:
            reported[suite] = counts[night]
            usual[suite] = median(lately or [counts[night]])
        # One that has been gone longer is retired. One that only ever failed as a run has nothing to send.
        elif lately and any(earlier.values()) and _usually_runs(window, earlier, night):
            usual[suite] = median(lately)
    return Completeness(reported, usual)


def incomplete_nights(project: Project, week: Week, **only: Any) -> dict[date, Completeness | None]:
    """Oldest first. None stands for a night of the usual schedule on which nothing arrived at all."""
    window = load_window(project, week.last, WINDOW_NIGHTS + DAYS, failures_too=False, **only)
    ran = sorted({window.nights[night] for nights in window.reported.values() for night in nights})
    if not ran:
        return {}
    # The week's own gaps must not pass for the schedule of a young project.
    weekdays = scheduled_weekdays([night for night in ran if night < week.first]) | scheduled_weekdays(ran)
    if not rhythm_of(ran).is_nightly and ran[-1] in week:
        weekdays = set()  # a weekly suite that ran on another day than usual has missed nothing
    found: dict[date, Completeness | None] = {}
    for night in week.nights:
        if night not in window.nights:
            if night.weekday() in weekdays and ran[0] < night and (week.first - ran[-1]).days <= RETIRED_DAYS:
                found[night] = None
        elif not (arrived := completeness(window, window.nights.index(night))).is_whole:
            found[night] = arrived
    return found


def _usually_runs(window: Window, ran: Collection[int], night: int) -> bool:
    """On at least half of the last nights with this weekday or, with too few of those, of the last seven."""
    earlier = range(min(ran), night)
    weekday = window.nights[night].weekday()
    alike = [each for each in earlier if window.nights[each].weekday() == weekday][-SAME_WEEKDAYS:]
    if len(alike) < 2:
        alike = list(earlier[-RECENT_NIGHTS:])
    return 2 * sum(each in ran for each in alike) >= len(alike)
