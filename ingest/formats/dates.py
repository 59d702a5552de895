"""Dates, as tools and spreadsheets write them. One with no offset stays without."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

_YEARS = range(1990, 2200)  # tools write year 1 or 1970 when they have no clock
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_EPOCH = re.compile(r"(\d{10})(?:\.?(\d{3})\d*|\.\d+)?")
_SPREADSHEET_DAYS = re.compile(r"\d{5}(?:[.,]\d+)?")
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
# Go and JavaScript name the zone beside its offset, and dateutil reads "GMT+2" as two hours behind.
_ZONE_BESIDE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|(?<=[+-]\d{4}) (?:[A-Z]{3,5}|\(.*\))$")


def read_date(text: str, day_first: bool | None = None) -> datetime:
    """Raises ValueError, with the cause, for a date that is unreadable or ambiguous."""
    text = text.strip()
    if day_first is None and (numbers := _DAY_AND_MONTH.search(text)):
        day_first = is_day_first([text])
        if day_first is None and int(numbers[1]) != int(numbers[3]):
            raise ValueError(f"the date {text!r} could be day first or month first; write it as YYYY-MM-DD")
    with suppress(ValueError, ArithmeticError):
        moment = _parse(text[:100], bool(day_first))
        moment.utcoffset()  # raises for an offset of a day or more
        if moment.year in _YEARS:
            return moment
    raise ValueError(f"cannot read the date {text[:100]!r}; write it like 2025-03-31T22:00:00Z")


def date_or_none(text: object) -> datetime | None:
    """For formats where a date is optional, and a bad one must not cost the results."""
    try:
        return read_date(text) if text and isinstance(text, str) else None
    except ValueError:
        return None


def is_day_first(texts: Iterable[str]) -> bool | None:
    """What one file's dates show about 01/02/2025. None if they show nothing, or disagree."""
    shown = set()
    for numbers in filter(None, map(_DAY_AND_MONTH.search, texts)):
        if int(numbers[3]) > 12:
            shown.add(False)
        elif int(numbers[1]) > 12 or numbers[2] == ".":
            shown.add(True)
    return shown.pop() if len(shown) == 1 else None


def earliest(*moments: datetime | None) -> datetime | None:
    known = [moment for moment in moments if moment]
    return min(known, key=lambda moment: moment.replace(tzinfo=moment.tzinfo or UTC), default=None)


def _parse(text: str, day_first: bool) -> datetime:
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(float(f"{epoch[1]}.{epoch[2] or 0}"), UTC)
    if _SPREADSHEET_DAYS.fullmatch(text):
        return _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _ZONE_BESIDE_OFFSET.sub("", text)
    day_first = day_first and bool(_DAY_AND_MONTH.search(text))
    # dateutil fills in what is missing, so a whole date is one that two different defaults agree on.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_known_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one.date() != other.date():
        raise ValueError(text)
    return one


def _known_offset(zone: str | None, offset: int | None) -> int | None:
    if zone and offset is None:
        raise ValueError(zone)  # an abbreviation such as CST names several zones
    return offset
