"""How complete the latest night is, and how it compares with usual for the suites that are in."""

from dataclasses import dataclass
from enum import StrEnum
from math import sqrt
from statistics import median

from triage.figures.trends import RECENT_NIGHTS, nightly_totals
from triage.figures.window import Lane, Window
from triage.stats.rates import Rate
from triage.stats.worsening import Point, dispersion

SAME_WEEKDAYS = 3
WHOLE_SHARE = 0.85  # of the usual number of results
USUAL_NIGHTS, FEWEST_USUAL_NIGHTS = 14, 3
DEVIATIONS = 3


class Mood(StrEnum):
    WORSE = "Worse than usual"
    USUAL = "About usual"
    BETTER = "Better than usual"
    PARTIAL = "Too early to say"


@dataclass(frozen=True)
class Completeness:
    present: list[Lane]
    missing: list[Lane]
    without_results: list[Lane]  # present, but the run failed before any test reported
    results: int
    usual_results: int  # of the suites that are present

    @property
    def expected(self) -> int:
        return len(self.present) + len(self.missing)

    @property
    def short_of_results(self) -> bool:
        return self.results < WHOLE_SHARE * self.usual_results

    @property
    def is_whole(self) -> bool:
        return not (self.missing or self.without_results or self.short_of_results)


@dataclass(frozen=True)
class Comparison:
    rate: Rate  # with the outage's failures
    in_outage: int
    usual_failures: int | None  # for as many runs of the same suites; None with too little history
    mood: Mood | None


def completeness(window: Window) -> Completeness:
    latest = window.latest
    present = sorted(lane for lane, nights in window.reported.items() if latest in nights)
    missing = sorted(
        lane for lane, nights in window.reported.items() if latest not in nights and _is_due(window, lane)
    )
    usual = 0.0
    for lane in present:
        earlier = [
            count
            for night, count in window.reported[lane].items()
            if latest - RECENT_NIGHTS <= night < latest
        ]
        usual += median(earlier or [window.reported[lane][latest]])
    return Completeness(
        present,
        missing,
        [lane for lane in present if not window.reported[lane][latest]],
        sum(window.reported[lane][latest] for lane in present),
        round(usual),
    )


def _is_due(window: Window, lane: Lane) -> bool:
    """Whether it usually runs on a night like the latest. One that has been gone for a week is retired."""
    ran = window.reported[lane]
    if not ran or max(ran) < window.latest - RECENT_NIGHTS:
        return False
    earlier = range(min(ran), window.latest)
    weekday = window.nights[-1].weekday()
    alike = [night for night in earlier if window.nights[night].weekday() == weekday][-SAME_WEEKDAYS:]
    if len(alike) < 2:
        alike = list(earlier[-RECENT_NIGHTS:])
    return 2 * sum(night in ran for night in alike) >= len(alike)


def nightly_rates(window: Window) -> list[Rate]:
    totals = (nightly_totals(window, each) for each in (window.failures, window.runs, window.outage_failures))
    return [Rate(failures + lost, runs + lost) for failures, runs, lost in zip(*totals, strict=True)]


def compare_with_usual(window: Window, arrived: Completeness) -> Comparison:
    latest = window.latest
    earlier = range(max(latest - USUAL_NIGHTS, 0), latest)
    seen_by_night, due_by_night = dict.fromkeys(earlier, 0), dict.fromkeys(earlier, 0.0)
    rate, in_outage, usual, known = Rate(), 0, 0.0, set()
    for lane in arrived.present:
        runs, failures = window.runs[lane], window.failures[lane]
        lost = window.outage_failures[lane].get(latest, 0)
        tonight = Rate(failures.get(latest, 0) + lost, runs.get(latest, 0) + lost)
        rate, in_outage = rate + tonight, in_outage + lost
        nights = [night for night in earlier if window.exposure[lane][night] and runs.get(night)]
        if not nights:  # nothing is known of it, so it is neither better nor worse
            usual += tonight.failures - lost
            continue
        share = sum(failures.get(night, 0) for night in nights) / sum(runs[night] for night in nights)
        usual += share * tonight.runs
        known.update(nights)
        for night in nights:
            seen_by_night[night] += failures.get(night, 0)
            due_by_night[night] += share * runs[night]

    if len(known) < FEWEST_USUAL_NIGHTS or not rate.runs:
        return Comparison(rate, in_outage, None, None)
    history = [
        Point(window.nights[night], seen_by_night[night], due) for night, due in due_by_night.items() if due
    ]
    deviations = (rate.failures - usual) / sqrt(max(dispersion(history) * usual, 1))
    return Comparison(rate, in_outage, round(usual), _mood(deviations, arrived))


def _mood(deviations: float, arrived: Completeness) -> Mood:
    if deviations >= DEVIATIONS:
        return Mood.WORSE
    if arrived.short_of_results:
        return Mood.PARTIAL
    return Mood.BETTER if deviations <= -DEVIATIONS else Mood.USUAL
