"""On which days of the week a suite usually runs. Some skip weekends, and some run once a week."""

from collections import Counter
from collections.abc import Collection
from datetime import date

from triage.lib.dates import days_between

WORKING_DAYS = range(5)
FEWEST_NIGHTS = 3
MOST_DAYS = 4


def usual_weekdays(nights: Collection[date]) -> set[int]:
    """The days that have a night in most weeks. Empty if there are too few nights to say."""
    if len(nights) < FEWEST_NIGHTS:
        return set()
    ran = Counter(night.weekday() for night in nights)
    chances = Counter(day.weekday() for day in days_between(min(nights), max(nights)))
    usual = {weekday for weekday in ran if 3 * ran[weekday] >= 2 * chances[weekday]}
    if len(ran) >= MOST_DAYS:
        # A suite that runs most days gets the benefit of the doubt where its history is too short to say.
        usual |= {weekday for weekday in ran if chances[weekday] == 2}
        usual |= {weekday for weekday in WORKING_DAYS if chances[weekday] < 2}
    return usual
