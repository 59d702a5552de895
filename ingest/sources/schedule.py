"""Which nights are missing from a source's usual schedule."""

from collections import Counter
from datetime import date, timedelta

WORKING_DAYS = range(5)
WEEKDAY_NAMES = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def usual_weekdays(nights: set[date]) -> set[int]:
    """The days of the week that mostly have builds. Some suites skip weekends, and some run once a week."""
    if len(nights) < 3:
        return set()
    ran = Counter(night.weekday() for night in nights)
    came = Counter(day.weekday() for day in _days(min(nights), max(nights)))
    usual = {weekday for weekday in ran if 2 * ran[weekday] > came[weekday]}
    if len(ran) >= 4:
        # A suite that runs most days gets the benefit of the doubt where its history is too short to say.
        usual |= {weekday for weekday in ran if 2 * ran[weekday] == came[weekday]}
        usual |= {weekday for weekday in WORKING_DAYS if came[weekday] < 2}
    return usual


def missing_nights(nights: set[date], tonight: date) -> list[date]:
    """Latest first. Tonight is not missing, as its builds may yet be queued."""
    usual = usual_weekdays(nights)
    days = _days(min(nights, default=tonight), tonight - timedelta(days=1))
    return [day for day in reversed(days) if day.weekday() in usual and day not in nights]


def describe(weekdays: set[int]) -> str:
    if len(weekdays) == len(WEEKDAY_NAMES):
        return "every night"
    if weekdays == set(WORKING_DAYS):
        return "Monday to Friday"
    return ", ".join(WEEKDAY_NAMES[weekday] for weekday in sorted(weekdays))


def _days(first: date, last: date) -> list[date]:
    return [first + timedelta(days=count) for count in range((last - first).days + 1)]
