"""Seven nights in a row, as a report covers them."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from triage.lib.wording import day
from triage.models import Project

DAYS = 7


@dataclass(frozen=True)
class Week:
    last: date

    def __str__(self) -> str:
        if self.first.year != self.last.year:
            return f"{day(self.first)} – {day(self.last)}"
        month = "" if self.first.month == self.last.month else f" {self.first:%b}"
        return f"{self.first.day}{month} – {day(self.last)}"

    def __contains__(self, night: date | None) -> bool:
        return night is not None and self.first <= night <= self.last

    @property
    def first(self) -> date:
        return self.last - timedelta(DAYS - 1)

    @property
    def bounds(self) -> tuple[date, date]:
        return self.first, self.last

    @property
    def nights(self) -> list[date]:
        return [self.first + timedelta(count) for count in range(DAYS)]

    @property
    def before(self) -> "Week":
        return Week(self.last - timedelta(DAYS))

    @property
    def after(self) -> "Week":
        return Week(self.last + timedelta(DAYS))


def finished_week(project: Project, moment: datetime) -> Week:
    """It leaves out the night in progress, so that weekly reports count every night once, and whole."""
    return Week(project.night_of(moment) - timedelta(1))


def last_seven_days(project: Project, now: datetime) -> Week:
    """With the night in progress, once that has results."""
    tonight = project.night_of(now)
    return Week(tonight) if project.nights.filter(date=tonight).exists() else finished_week(project, now)
