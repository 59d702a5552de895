"""Which night and month a moment belongs to."""

from calendar import monthrange
from datetime import date, datetime, timedelta, tzinfo


def night_of(moment: datetime, zone: tzinfo, cutover_hour: int) -> date:
    """A night is named for the day on which its cut-over fell, by the project's wall clock."""
    return (moment.astimezone(zone) - timedelta(hours=cutover_hour)).date()


def month_of(night: date) -> date:
    return night.replace(day=1)


def add_months(month: date, count: int) -> date:
    year, index = divmod(month.year * 12 + month.month - 1 + count, 12)
    return date(year, index + 1, 1)


def months_between(first: date, last: date) -> list[date]:
    """Every month from the one of `first` to the one of `last`."""
    span = (last.year - first.year) * 12 + last.month - first.month
    return [add_months(first, count) for count in range(span + 1)]


def last_day_of(month: date) -> date:
    return month.replace(day=monthrange(month.year, month.month)[1])


def days_of(month: date) -> list[date]:
    return days_between(month, last_day_of(month))


def days_before(night: date, days: int) -> date:
    return date.fromordinal(max(night.toordinal() - days, 1))


def days_between(first: date, last: date) -> list[date]:
    """Both ends included."""
    return [first + timedelta(days=count) for count in range((last - first).days + 1)]
