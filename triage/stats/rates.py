"""A failure rate, with its count and its interval."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Rate:
    """With no runs there is no rate: `value`, `low` and `high` are None, never 0."""

    failures: int = 0
    runs: int = 0

    def __add__(self, other: "Rate") -> "Rate":
        return Rate(self.failures + other.failures, self.runs + other.runs)

    def without(self, failures: int) -> "Rate":
        """As if these failed runs had never been. This is how outages are left out of a rate."""
        return Rate(self.failures - failures, self.runs - failures)

    def __str__(self) -> str:
        return f"{self.percent} ({self.count})" if self.runs else self.percent

    @property
    def value(self) -> float | None:
        return self.failures / self.runs if self.runs else None

    @property
    def low(self) -> float | None:
        return wilson_interval(self.failures, self.runs)[0] if self.runs else None

    @property
    def high(self) -> float | None:
        return wilson_interval(self.failures, self.runs)[1] if self.runs else None

    @property
    def percent(self) -> str:
        return percent(self.failures / self.runs) if self.runs else "no data"

    @property
    def count(self) -> str:
        return f"{self.failures:,} of {self.runs:,}"

    @property
    def short_count(self) -> str:
        """Such as "10/31" or "1.2k/57k"."""
        counts = (self.failures, self.runs)
        return "/".join(str(n) if n < 1000 else f"{n / 1000:.{1 if n < 9950 else 0}f}k" for n in counts)

    @property
    def interval(self) -> str:
        return " to ".join(map(percent, wilson_interval(self.failures, self.runs))) if self.runs else ""


def wilson_interval(failures: int, runs: int) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    centre = failures + Z_95**2 / 2
    spread = Z_95 * sqrt(failures * (runs - failures) / runs + Z_95**2 / 4)
    scale = runs + Z_95**2
    low = (centre - spread) / scale if failures else 0.0
    high = (centre + spread) / scale if failures < runs else 1.0
    return low, high


def percent(share: float) -> str:
    """Such as "32%" or "4.1%". Only none reads 0%, and only all reads 100%."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.995 <= share < 1:
        return ">99%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"
