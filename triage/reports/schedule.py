"""When a weekly report is due, by the subscriber's wall clock."""

from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo


class Schedule(NamedTuple):
    """An hour that the clocks repeat is due the first time, and one that they skip is due just after."""

    weekday: int  # Monday is 0
    hour: int
    zone: ZoneInfo

    def next_after(self, moment: datetime) -> datetime:
        return min(due for due in self._around(moment) if due > moment)

    def latest_by(self, moment: datetime) -> datetime:
        return max(due for due in self._around(moment) if due <= moment)

    def _around(self, moment: datetime) -> list[datetime]:
        today = moment.astimezone(self.zone).date()
        this_week = today + timedelta(self.weekday - today.weekday())
        days = (this_week + timedelta(weeks=weeks) for weeks in (-2, -1, 0, 1))
        return [datetime.combine(each, time(self.hour), self.zone).astimezone(UTC) for each in days]
