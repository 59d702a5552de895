"""Durations, as tools and spreadsheets of any locale write them."""

import re

_LONGEST = 10 * 365 * 86_400  # anything longer is a timestamp or an overflow
_UNITS = {"h": 3600, "m": 60, "min": 60, "s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 1e-3, "µs": 1e-6}
_AMOUNT = re.compile(r"([\d.,]+)([a-zµ]+)")
_CLOCK = re.compile(r"(\d+):(\d\d):(\d\d(?:[.,]\d+)?)")
_GROUPING = re.compile(r"[\s'’]")
_WHOLE_WITH_GROUPS = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")


def read_seconds(value: object) -> float | None:
    """Seconds from `1.5`, `1,234.56`, `0,160`, `1m30s` or `00:01:30`. None if it cannot be read."""
    text = str(value)
    try:
        seconds = float(text)
    except ValueError:
        try:
            seconds = _spelled_seconds(_GROUPING.sub("", text[:100]).lower())
        except (ValueError, KeyError):
            return None
    return seconds if 0 <= seconds < _LONGEST else None


def read_milliseconds(value: object) -> float | None:
    """Seconds from a whole number of milliseconds, so the comma in `1,234` separates thousands."""
    text = _GROUPING.sub("", str(value))
    if isinstance(value, str) and _WHOLE_WITH_GROUPS.fullmatch(text):
        text = re.sub("[.,]", "", text)
    return read_seconds(text if text[-1:].isalpha() else f"{text}ms")


def _spelled_seconds(text: str) -> float:
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + _number(clock[3])
    if text and not _AMOUNT.sub("", text):
        return round(sum(_number(amount) * _UNITS[unit] for amount, unit in _AMOUNT.findall(text)), 9)
    return _number(text)


def _number(text: str) -> float:
    """The last separator is the decimal one, unless it occurs twice."""
    decimal, grouping = (",", ".") if text.rfind(",") > text.rfind(".") else (".", ",")
    text = text.replace(grouping, "")
    return float(text.replace(decimal, "." if text.count(decimal) == 1 else ""))
