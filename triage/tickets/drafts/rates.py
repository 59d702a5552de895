"""A test's rates in one variant, in the words that tickets use."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby, takewhile

from triage.lib.dates import month_of
from triage.stats.rates import Rate

# A 32% flake fails twice running one time in ten, so a shorter streak is not called 100%.
STREAK = 4
MONTHS = 3
RECENT_RUNS = 31
BANDS = (100, 50, 10, 0)


@dataclass(frozen=True, slots=True)
class RunHistory:
    """`runs` has the night of each counted result, oldest first, and whether it had the ticket's failure."""

    test: str
    variant: str
    runs: Sequence[tuple[date, bool]]


def rate_phrases(history: RunHistory) -> list[str]:
    """Such as "100% since 2022-10-08, 24 of 24" and "32% in Mar 2023, 10 of 31", latest first."""
    streak = _streak(history)
    earlier = history.runs[: len(history.runs) - streak]
    months = {}
    for _, runs in groupby(history.runs, lambda run: (run[0].year, run[0].month)):
        nights, failed = zip(*runs, strict=True)
        months[month_of(nights[0])] = Rate(sum(failed), len(failed))
    phrases = []
    if streak:
        since = history.runs[len(earlier)][0]
        phrases.append(f"100% since {since}, {Rate(streak, streak).count}")
        months = {month: rate for month, rate in months.items() if month < month_of(since)}
    latest = sorted(months, reverse=True)
    shown = [month for month in latest if months[month].failures or (month == latest[0] and not streak)]
    return phrases + [f"{months[m].percent} in {m:%b %Y}, {months[m].count}" for m in shown[:MONTHS]]


def rate_band(histories: Sequence[RunHistory]) -> int:
    """The band of the highest present rate."""
    highest = max((_present_rate(history) for history in histories if history.runs), default=0)
    return next(band for band in BANDS if highest * 100 >= band)


def _present_rate(history: RunHistory) -> float:
    recent = history.runs[-RECENT_RUNS:]
    return 1 if _streak(history) else sum(failed for _, failed in recent) / len(recent)


def _streak(history: RunHistory) -> int:
    length = len(list(takewhile(lambda run: run[1], reversed(history.runs))))
    return length if length >= STREAK else 0
