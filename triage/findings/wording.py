"""The small parts of a finding's sentence."""

from collections.abc import Sequence
from datetime import date

from django.utils.text import Truncator

LONGEST_QUOTE = 140


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def day(night: date) -> str:
    return f"{night.day} {night:%b %Y}"


def quoted(text: str) -> str:
    return f"“{Truncator(text).chars(LONGEST_QUOTE)}”"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """Such as "a, b and c", or "a, b and 4 more"."""
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
