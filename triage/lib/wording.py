"""How counts, dates, times, commits and lists are written in pages, mail and reasons."""

import re
from collections.abc import Sequence
from datetime import date, datetime, tzinfo

FULL_HASH = re.compile(r"[0-9a-f]{20,}")
# Further off than this, a date with no year can be read as the nearer one of another year.
NEAR_DAYS = 180


def plural(count: float, words: str) -> str:
    """The form that suits the count. Give both where adding an "s" is wrong, as in "pass|passes"."""
    one, _, several = words.partition("|")
    return one if count == 1 else several or f"{one}s"


def counted(count: int, words: str) -> str:
    """Such as "1 test" or "1,200 tests"."""
    return f"{count:,} {plural(count, words)}"


def day(night: date) -> str:
    return f"{night.day} {night:%b %Y}"


def moment(time: datetime, zone: tzinfo) -> str:
    local = time.astimezone(zone)
    return f"{day(local)}, {local:%H:%M}"


def short_day(night: date, seen_from: date | None = None) -> str:
    """With its year, unless it is near `seen_from` and in the same year. That is today, unless given."""
    seen_from = seen_from or date.today()
    is_near = night.year == seen_from.year and abs(night.toordinal() - seen_from.toordinal()) <= NEAR_DAYS
    return f"{night.day} {night:%b}" if is_near else day(night)


def period(first: date, last: date) -> str:
    return f"on {day(first)}" if first == last else f"from {day(first)} to {day(last)}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 59.5:
        return f"{seconds:.2g} s" if 0.01 <= seconds < 10 else f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 120 else f"{seconds / 3600:,.1f}".removesuffix(".0") + " h"


def exact_duration(seconds: float) -> str:
    """For a limit that someone set, which must not be rounded: "1 min 30 s"."""
    minutes, rest = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60) if minutes >= 120 else (0, minutes)
    parts = ((hours, "h"), (minutes, "min"), (rest, "s"))
    return " ".join(f"{round(amount, 3):,g} {unit}" for amount, unit in parts if amount) or "0 s"


def short_commit(commit: str) -> str:
    """Shortens a hash, and leaves a tag or a revision number whole."""
    return commit[:8] if FULL_HASH.fullmatch(commit) else commit


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """Such as "a, b and c", or "a, b and 4 more"."""
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
