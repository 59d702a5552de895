"""Reads dates as tools and spreadsheets write them. A date with no offset is given no time zone."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

from triage.classify.secrets import mask_secrets

_YEARS = range(1990, 2200)  # tools write year 1 or 1970 when they have no clock
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_EPOCH = re.compile(r"(\d{10})(?:\.?(\d{3})\d*)?(?:\.\d+)?")
_SPREADSHEET_DAYS = re.compile(r"\d{5}(?:[.,]\d+)?")
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
# Go and JavaScript write a zone name beside the offset, and dateutil would read "GMT+2" as UTC-2.
_ZONE_BESIDE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|(?<=[+-]\d{4}) (?:[A-Z]{3,5}|\(.*\))$")
_ZONE_ID = re.compile(r"\[[\w/+-]+\]$")  # Java writes +01:00[Europe/Paris]
_ABBREVIATION = re.compile(r"(?<=[\d ])(?!AM|PM|UTC|GMT)[A-Z][A-Za-z]{1,3}[TZK](?=$| \d{4}$)")
# Abbreviations that name one zone, by hours from UTC. CST, CDT, IST and AST each name several.
_ZONES = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "PDT MST", -6: "MDT", -5: "EST COT PET", -4: "EDT",
    -3.5: "NST", -3: "ADT ART BRT", -2.5: "NDT", 0: "WET", 1: "CET MEZ BST WEST WAT",
    2: "CEST MESZ EET SAST CAT", 3: "EEST MSK EAT IDT TRT", 5: "PKT", 7: "ICT WIB",
    8: "HKT SGT AWST MYT PHT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT",
    12: "NZST", 13: "NZDT",
}  # fmt: skip
_OFFSETS = {name: int(hours * 3600) for hours, names in _ZONES.items() for name in names.split()}


def read_date(text: str, day_first: bool | None = None) -> datetime:
    """Raises ValueError, with the cause, for a date that is unreadable or ambiguous."""
    text = text.strip()
    if day_first is None and (numbers := _DAY_AND_MONTH.search(text)):
        day_first = is_day_first([text])
        if day_first is None and int(numbers[1]) != int(numbers[3]):
            raise ValueError(
                f"the date {_quoted(text)} could be day first or month first; write it as YYYY-MM-DD"
            )
    with suppress(ValueError, ArithmeticError):
        moment = _parse(text[:100], bool(day_first))
        moment.utcoffset()  # raises for an offset of a day or more
        if moment.year in _YEARS:
            return moment
    raise ValueError(f"cannot read the date {_quoted(text)}; write it like 2025-03-31T22:00:00Z")


def date_or_none(text: object) -> datetime | None:
    """For formats in which the date is optional: a bad date gives None, and the results are kept."""
    if text and isinstance(text, str):
        # Being some hours out is better than having no date, so an unknown zone is left off.
        for spelling in dict.fromkeys((text, _ABBREVIATION.sub("", text.strip()))):
            with suppress(ValueError):
                return read_date(spelling)
    return None


def doubt_about(text: str) -> list[str]:
    """A warning, if `date_or_none` could not use all of a date that was given."""
    if not text or text.startswith(("0001-", "1970-")):
        return []
    try:
        read_date(text)
    except ValueError as error:
        if date_or_none(text) and (zone := _ABBREVIATION.search(text)):
            return [f"“{zone[0]}” names no single time zone, so the date is read in the project's"]
        return [str(error)]
    return []


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a file's dates put the day first, as 31/01/2025 does. None if unclear or mixed."""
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


def _quoted(text: str) -> str:
    return repr(mask_secrets(text)[:100])


def _parse(text: str, day_first: bool) -> datetime:
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(float(f"{epoch[1]}.{epoch[2] or 0}"), UTC)
    if _SPREADSHEET_DAYS.fullmatch(text):
        return _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    text = _ZONE_ID.sub("", text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _ZONE_BESIDE_OFFSET.sub("", text)
    day_first = day_first and bool(_DAY_AND_MONTH.search(text))
    # dateutil fills in missing parts, so parse with two different defaults: a complete date ignores both.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_known_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one.date() != other.date():
        raise ValueError(text)
    return one


def _known_offset(zone: str | None, offset: int | None) -> int | None:
    if not zone or offset is not None:
        return offset
    if zone not in _OFFSETS:
        raise ValueError(zone)
    return _OFFSETS[zone]
