"""Whether a signature fails more than it did, by more than chance and its own bad nights explain.

Failures come in clumps: one stock-out takes ten tests. So counts are compared by a likelihood ratio that is
divided by how much they have varied from night to night (quasi-Poisson).
"""

from collections.abc import Iterator, Sequence
from datetime import date
from math import log
from typing import NamedTuple

from triage.lib.wording import plural

SPANS = (1, 2, 4, 7)  # how many of the latest nights are set against those before
FEWEST_NIGHTS_BEFORE = 4
FEWEST_EXTRA_FAILURES = 3
SMALLEST_RATIO = 1.5
# Twice the log likelihood ratio. It is high because hundreds of signatures are tested every morning.
EVIDENCE = 13
# Few rows are snoozed, and their owners were promised that they would return.
EVIDENCE_TO_WAKE, RATIO_TO_WAKE = 8, 2
LOWEST_LEVEL = 0.1
# Until this many nights have shown otherwise, steady counts are taken to be luck.
PRIOR_NIGHTS = 8


class Point(NamedTuple):
    night: date
    failures: int
    exposure: float  # 1 when each suite that has the signature ran once


class Level(NamedTuple):
    failures_a_night: float
    dispersion: float


class Rise(NamedTuple):
    nights: int
    now: float  # failures a night
    before: float

    def in_words(self, night: str = "night") -> str:
        """`night` is what the project's nights are called, such as "week"."""
        lately = f"in the latest {night}" if self.nights == 1 else f"a {night} over {self.nights} {night}s"
        now = _rounded(self.now)
        return f"{now} {plural(round(self.now, 1), 'failure')} {lately}, up from {_rounded(self.before)}"


def find_rise(points: Sequence[Point]) -> Rise | None:
    """The best supported rise in the latest nights, if there is one."""
    if sum(point.failures for point in points[-max(SPANS) :]) < FEWEST_EXTRA_FAILURES:
        return None
    rises, pooled = [], mean(points)
    for lately in _latest(points[FEWEST_NIGHTS_BEFORE:]):
        before = points[: -len(lately)]
        usual = mean(before)
        if _stays_above(lately, usual, SMALLEST_RATIO):
            evidence = (_surprise(lately, pooled) + _surprise(before, pooled)) / dispersion(before)
            if evidence >= EVIDENCE:
                rises.append((evidence, Rise(len(lately), mean(lately), usual)))
    return max(rises)[1] if rises else None


def find_rise_over(level: Level, points: Sequence[Point]) -> Rise | None:
    """A rise above a level that somebody accepted, in the nights since."""
    usual = max(level.failures_a_night, LOWEST_LEVEL)
    for lately in _latest(points):
        evidence = _surprise(lately, usual) / max(level.dispersion, 1)
        if evidence >= EVIDENCE_TO_WAKE and _stays_above(lately, usual, RATIO_TO_WAKE):
            return Rise(len(lately), mean(lately), level.failures_a_night)
    return None


def mean(points: Sequence[Point]) -> float:
    if not points:
        return 0.0
    _, failures, exposure = zip(*points, strict=True)
    return sum(failures) / sum(exposure)


def dispersion(points: Sequence[Point]) -> float:
    """Variance over mean: 1 for independent failures, more for clumps, less for tests that always fail."""
    usual = mean(points)
    if not usual or len(points) < 2:
        return 1.0
    pearson = sum((each.failures - usual * each.exposure) ** 2 / (usual * each.exposure) for each in points)
    freedom = len(points) - 1
    return max(pearson / freedom, (pearson + PRIOR_NIGHTS) / (freedom + PRIOR_NIGHTS))


def _latest(points: Sequence[Point]) -> Iterator[Sequence[Point]]:
    return (points[-span:] for span in SPANS if span <= len(points))


def _stays_above(lately: Sequence[Point], usual: float, ratio: float) -> bool:
    """Its end must be high too, as a spike that has passed needs no decision."""
    extra = sum(point.failures - usual * point.exposure for point in lately)
    end = lately[-1:] if len(lately) <= 2 else lately[-2:]
    return extra >= FEWEST_EXTRA_FAILURES and min(mean(lately), mean(end)) > ratio * usual


def _surprise(points: Sequence[Point], rate: float) -> float:
    """The Poisson deviance of the points' total."""
    seen = sum(point.failures for point in points)
    expected = rate * sum(point.exposure for point in points)
    return 2 * ((seen * log(seen / expected) if seen else 0) - seen + expected)


def _rounded(failures: float) -> str:
    return f"{failures:,.0f}" if failures >= 9.5 else f"{failures:.1f}".removesuffix(".0")
