"""Which months a page shows."""

from dataclasses import dataclass
from datetime import date

from triage.lib.dates import add_months, last_day_of, month_of, months_between

MOST_MONTHS = 120


@dataclass(frozen=True)
class MonthRange:
    """From one month to another, each given by its first day."""

    first: date
    last: date

    def __str__(self) -> str:
        if self.first == self.last:
            return f"{self.last:%b %Y}"
        start = f"{self.first:%b}" if self.first.year == self.last.year else f"{self.first:%b %Y}"
        return f"{start} – {self.last:%b %Y}"

    @classmethod
    def of_nights(cls, first: date, last: date) -> "MonthRange":
        return cls(month_of(first), month_of(last))

    @property
    def months(self) -> list[date]:
        return months_between(self.first, self.last)

    @property
    def bounds(self) -> tuple[date, date]:
        return self.first, self.last

    @property
    def nights(self) -> tuple[date, date]:
        return self.first, last_day_of(self.last)

    def latest(self, count: int) -> "MonthRange":
        return MonthRange(max(self.first, add_months(self.last, 1 - count)), self.last)

    def between(self, start: date | None, end: date | None) -> "MonthRange | None":
        """The part from one date's month to another's, or None if they leave nothing."""
        first = max(self.first, month_of(start or self.first))
        last = min(self.last, month_of(end or self.last))
        return MonthRange(first, last).latest(MOST_MONTHS) if first <= last else None
