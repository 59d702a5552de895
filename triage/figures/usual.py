"""How a night's failures compare with the usual number, for the suites that are in."""

from dataclasses import dataclass
from enum import StrEnum
from math import sqrt

from triage.figures.completeness import Completeness
from triage.figures.window import Window
from triage.stats.rates import Rate
from triage.stats.worsening import Point, dispersion

USUAL_NIGHTS, FEWEST_USUAL_NIGHTS = 14, 3
DEVIATIONS = 3


class Mood(StrEnum):
    WORSE = "Worse than usual"
    USUAL = "About usual"
    BETTER = "Better than usual"
    PARTIAL = "Too early to say"


@dataclass(frozen=True)
class Comparison:
    rate: Rate  # with the outage's failures
    in_outage: int
    usual_failures: int | None  # for as many runs of the same suites; None with too little history
    mood: Mood | None


def compare_with_usual(window: Window, arrived: Completeness) -> Comparison:
    latest = window.latest
    earlier = range(max(latest - USUAL_NIGHTS, 0), latest)
    seen_by_night, due_by_night = dict.fromkeys(earlier, 0), dict.fromkeys(earlier, 0.0)
    rate, in_outage, usual, known = Rate(), 0, 0.0, set()
    for suite in arrived.present:
        tonight, lost = window.rates[suite].get(latest, Rate()), window.in_outage[suite].get(latest, 0)
        rate, in_outage = rate + tonight, in_outage + lost
        ordinary = window.rates_without_outages(suite)
        nights = [
            night for night in earlier if window.exposure[suite][night] and ordinary.get(night, Rate()).runs
        ]
        if not nights:  # nothing is known of it, so it is neither better nor worse
            usual += tonight.without(lost).failures
            continue
        share = sum(ordinary[night].failures for night in nights) / sum(
            ordinary[night].runs for night in nights
        )
        usual += share * tonight.runs
        known.update(nights)
        for night in nights:
            seen_by_night[night] += ordinary[night].failures
            due_by_night[night] += share * ordinary[night].runs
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
