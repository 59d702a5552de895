"""Which nights are missing from a source's usual schedule."""

from datetime import date, timedelta

from triage.lib.dates import days_between
from triage.stats.weekdays import WORKING_DAYS, usual_weekdays

WEEKDAY_NAMES = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def missing_nights(nights: set[date], tonight: date) -> list[date]:
    """Latest first. Tonight is not missing, as its builds may yet be queued."""
    usual = usual_weekdays(nights)
    days = days_between(min(nights, default=tonight), tonight - timedelta(days=1))
    return [day for day in reversed(days) if day.weekday() in usual and day not in nights]


def describe(weekdays: set[int]) -> str:
    if len(weekdays) == len(WEEKDAY_NAMES):
        return "every night"
    if weekdays == set(WORKING_DAYS):
        return "Monday to Friday"
    return ", ".join(WEEKDAY_NAMES[weekday] for weekday in sorted(weekdays))
