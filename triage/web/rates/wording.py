"""Short ways to write a rate."""

from triage.stats.rates import Rate, percent


def interval(rate: Rate) -> str:
    return "" if rate.low is None or rate.high is None else f"{percent(rate.low)} to {percent(rate.high)}"


def short_count(rate: Rate) -> str:
    """Such as "10/31" or "1.2k/57k"."""
    return f"{_short(rate.failures)}/{_short(rate.runs)}"


def _short(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.{1 if count < 9950 else 0}f}k"
