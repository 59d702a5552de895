"""Whether results have stopped arriving, judged from the nights on which they usually come."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Min

from triage.lib.dates import days_before
from triage.models import Project
from triage.stats.weekdays import FEWEST_NIGHTS, usual_weekdays

GRACE = timedelta(hours=20)  # a nightly can take most of a day
SCHEDULE_DAYS = 56
# With no schedule to go by.
LONGEST_SILENCE_DAYS = 14
# Past this nobody is waiting for the next night: it is a history that was imported, or a retired variant.
HISTORY_DAYS, RETIRED_DAYS = 45, 21


class Silence(NamedTuple):
    last_night: date
    missed_nights: int  # 0 if there is no schedule to count them by
    is_history: bool = False


def scheduled_weekdays(nights: Sequence[date]) -> set[int]:
    """Judged by the last weeks of these nights, which are given oldest first."""
    return usual_weekdays([night for night in nights if (nights[-1] - night).days < SCHEDULE_DAYS])


def find_silence(nights: Sequence[date], due_until: date) -> Silence | None:
    """`nights` had data, oldest first. `due_until` is the last night whose results should be in by now."""
    last = nights[-1]
    days = (due_until - last).days
    if weekdays := scheduled_weekdays(nights):
        if days > HISTORY_DAYS:
            return Silence(last, 0, is_history=True)
        missed = sum((last + timedelta(day)).weekday() in weekdays for day in range(1, days + 1))
        return Silence(last, missed) if missed else None
    gaps = [(later - earlier).days for earlier, later in pairwise(nights[-8:])]
    longest = 2 * max(gaps) if len(nights) >= FEWEST_NIGHTS else LONGEST_SILENCE_DAYS
    return Silence(last, 0, is_history=days > HISTORY_DAYS) if days > longest else None


def is_retired(nights: Sequence[date], latest: date | None) -> bool:
    """Whether what ran on these nights, oldest first, is no longer waited for on the project's `latest`."""
    if not (nights and latest):
        return False
    return (latest - nights[-1]).days > RETIRED_DAYS and find_silence(nights, latest) is not None


def began_at(project: Project, night: date) -> datetime | None:
    return project.runs.filter(night=night).aggregate(first=Min("started_at"))["first"]


def silences(project: Project, now: datetime) -> dict[str, Silence]:
    """The whole project's under "", or else that of each variant that is overdue, by its name."""
    latest = project.latest_night
    if latest is None or project.made_up:
        return {}
    due_until = latest + timedelta((now - (began_at(project, latest) or now) - GRACE).days)
    by_variant = defaultdict(list)
    recent = project.nights.filter(
        date__gt=days_before(latest, 2 * SCHEDULE_DAYS), date__lte=latest
    ).order_by("date")
    for variant, night in recent.values_list("variant__name", "date"):
        by_variant[variant].append(night)
    if silence := find_silence(sorted(set().union(*by_variant.values()) or [latest]), due_until):
        return {"": silence}
    return {
        variant: silence
        for variant, nights in sorted(by_variant.items())
        if (silence := find_silence(nights, due_until)) and (due_until - nights[-1]).days <= RETIRED_DAYS
    }
