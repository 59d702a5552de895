"""Finds outages night by night: many passing tests fail with one signature, or nearly all fail at once.

Signatures here are the classifier's, before people's merges and splits.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import sqrt
from typing import NamedTuple

# "Many" is a tenth of the tests that had been passing, but no fewer than 10, and 20 is always enough.
MANY_SHARE, MANY_AT_LEAST, MANY_AT_MOST = 0.1, 10, 20
# In a small project a third of them are enough, if that is more than a handful.
SMALL_SHARE, SMALL_AT_LEAST = 1 / 3, 6
# When nearly all of them fail, five are enough.
BLACKOUT_SHARE, BLACKOUT_AT_LEAST = 0.8, 5
# How much of a signature's worst ordinary night is still remembered a night later.
MEMORY = 0.95
# The same for a test's first night. That is all a young project has to go by, but it counts broken tests too.
FIRST_NIGHT_MEMORY = 0.75
# After this many nights it no longer counts as an outage, and its tests are broken.
LONGEST_NIGHTS, LONGEST_BLACKOUT_NIGHTS = 14, 30
# An outage whose tests no longer run is closed after this many nights.
LONGEST_WAIT = 14
# Stands for the signature of an outage whose tests have none in common.
ANY_SIGNATURE = "*"


class OutageEnd(StrEnum):
    """Why an outage is over."""

    CLEARED = "cleared"  # most of its tests have run without it
    LAPSED = "lapsed"  # it went on for so long that its tests count as broken
    ABANDONED = "abandoned"  # its tests no longer run


class FailedResult(NamedTuple):
    """A failure, with what its test had been doing before that night."""

    signature: str
    silent: bool
    series: int
    test: int
    was_passing: bool
    first_seen: bool


@dataclass(slots=True)
class OpenOutage:
    """An outage that has not been seen to end. It is known by its signature and first night."""

    signature: str
    first_night: int
    nights: int = 0  # on which it had failures
    waited: int = 0  # nights since the last of them
    quiet_since: int = 0  # the first of those nights
    # The series that had been passing, each with the signature that it failed with.
    victims: dict[int, str] = field(default_factory=dict)
    cleared: set[int] = field(default_factory=set)  # victims whose latest night was free of it


class NightOutages(NamedTuple):
    owners: list[OpenOutage | None]  # for each failure
    began: list[OpenOutage]
    ended: list[tuple[OpenOutage, OutageEnd]]

    @property
    def lapsed_series(self) -> list[int]:
        """Their failures in the outage now count as their own."""
        return [
            series for outage, ending in self.ended if ending == OutageEnd.LAPSED for series in outage.victims
        ]


class _Tonight:
    """One night's failures, counted in tests so that a test with many variants is still one test."""

    def __init__(self, failures: Sequence[FailedResult], passing: int) -> None:
        self.failures = failures
        self.passing = passing
        self.newly_failing = _tests_by_signature(failure for failure in failures if failure.was_passing)
        self.silent = {failure.signature for failure in failures if failure.silent}
        self.fallen = self.count(ANY_SIGNATURE)
        self.blackout = self.fallen > 0 and self.fallen >= BLACKOUT_SHARE * passing

    def count(self, signature: str) -> int:
        return len(self.newly_failing.get(signature, ()))

    def outages(self, usual: Callable[[str], float]) -> set[str]:
        """The signatures that make an outage tonight. If they explain little of a blackout, it is one."""
        found = {
            each for each in self.newly_failing.keys() - {ANY_SIGNATURE} if self._is_many(each, usual(each))
        }
        explained = len(set().union(*(self.newly_failing[each] for each in found)))
        unusual = self.fallen >= max(MANY_AT_LEAST, 1.5 * usual(ANY_SIGNATURE))
        return {ANY_SIGNATURE} if self.blackout and unusual and 2 * explained < self.fallen else found

    def _is_many(self, signature: str, usual: float) -> bool:
        tests = self.count(signature)
        if self.blackout and 2 * tests >= self.fallen and tests >= max(BLACKOUT_AT_LEAST, 1.5 * usual):
            return True
        many = min(max(MANY_SHARE * self.passing, MANY_AT_LEAST), MANY_AT_MOST)
        many = min(many, max(SMALL_SHARE * self.passing, SMALL_AT_LEAST))
        if signature in self.silent:
            # Having no message is weak evidence of one cause.
            many = max(many, MANY_AT_LEAST, self.passing / 2)
        return tests >= max(many, 2 * usual + 4 * sqrt(usual))


@dataclass(slots=True)
class OutageWatch:
    """What must be remembered between nights."""

    usual: dict[str, float] = field(default_factory=dict)  # how many tests each signature ordinarily fails
    usual_at_first: dict[str, float] = field(default_factory=dict)  # among tests on their first night
    ongoing: list[OpenOutage] = field(default_factory=list)

    def add_night(
        self, night: int, failures: Sequence[FailedResult], ran: Iterable[int], passing: int
    ) -> NightOutages:
        """`ran` is the series that passed or failed; `passing` counts their tests that had been passing."""
        tonight = _Tonight(failures, passing)
        ran = set(ran) if self.ongoing else set()
        found = tonight.outages(self._usual)
        endings = [(outage, _ending(outage, night, tonight, ran, found)) for outage in self.ongoing]
        ended = [(outage, ending) for outage, ending in endings if ending]
        self.ongoing = [outage for outage, ending in endings if not ending]
        known = {outage.signature for outage in self.ongoing}
        began = [OpenOutage(signature, night) for signature in sorted(found - known)]

        longest = LONGEST_BLACKOUT_NIGHTS if tonight.blackout else LONGEST_NIGHTS
        lapsed = [outage for outage in self.ongoing if not outage.waited and outage.nights >= longest]
        ended += [(outage, OutageEnd.LAPSED) for outage in lapsed]
        self.ongoing = [outage for outage in self.ongoing if outage not in lapsed] + began

        owners = self._assign(tonight)
        ordinary = [failure for failure, owner in zip(failures, owners, strict=True) if not owner]
        self.usual = _remembered(self.usual, MEMORY, (each for each in ordinary if each.was_passing))
        self.usual_at_first = _remembered(
            self.usual_at_first, FIRST_NIGHT_MEMORY, (each for each in ordinary if each.first_seen)
        )
        return NightOutages(owners, began, ended)

    def _assign(self, tonight: _Tonight) -> list[OpenOutage | None]:
        active = [outage for outage in self.ongoing if not outage.waited]
        by_signature = {outage.signature: outage for outage in active}
        scattered = by_signature.get(ANY_SIGNATURE)
        widest = max(active, key=lambda outage: tonight.count(outage.signature), default=None)
        if widest and tonight.blackout and tonight.count(widest.signature):
            # One cause has several wordings when it stops everything: each tool words it differently.
            others = [each.signature for each in tonight.failures if each.was_passing or widest is scattered]
            by_signature = dict.fromkeys(others, widest) | by_signature
        by_victim = {victim: outage for outage in active for victim in outage.victims.items()}

        owners = []
        for failure in tonight.failures:
            owner = by_signature.get(failure.signature) or by_victim.get((failure.series, failure.signature))
            if not owner and scattered and failure.series in scattered.victims:
                owner = scattered
            if owner and failure.was_passing:
                owner.victims[failure.series] = failure.signature
            owners.append(owner)
        for outage in active:
            outage.nights += 1
        return owners

    def _usual(self, signature: str) -> float:
        return max(self.usual.get(signature, 0), self.usual_at_first.get(signature, 0))


def _ending(
    outage: OpenOutage, night: int, tonight: _Tonight, ran: set[int], found: set[str]
) -> OutageEnd | None:
    """None while it goes on. Most of its tests must run without it, so a small run cannot end it."""
    if outage.signature == ANY_SIGNATURE:
        # Any failure of its tests keeps it going, but for those of another outage.
        unexplained = {each.series for each in tonight.failures if each.signature not in found}
        hit = unexplained if ANY_SIGNATURE in found else unexplained & outage.victims.keys()
    else:
        hit = {
            failure.series
            for failure in tonight.failures
            if failure.signature in (outage.signature, outage.victims.get(failure.series))
        }
    outage.cleared = (outage.cleared | (outage.victims.keys() & ran)) - hit
    outage.waited = 0 if hit else outage.waited + 1
    if outage.waited == 1:
        outage.quiet_since = night
    if outage.signature in found:
        return None
    if 2 * len(outage.cleared) > len(outage.victims):
        return OutageEnd.CLEARED
    return OutageEnd.ABANDONED if outage.waited > LONGEST_WAIT else None


def _remembered(
    usual: Mapping[str, float], memory: float, failures: Iterable[FailedResult]
) -> dict[str, float]:
    faded = {signature: memory * count for signature, count in usual.items() if count > 1}
    for signature, tests in _tests_by_signature(failures).items():
        faded[signature] = max(faded.get(signature, 0), len(tests))
    return faded


def _tests_by_signature(failures: Iterable[FailedResult]) -> dict[str, set[int]]:
    """All of them are under `ANY_SIGNATURE` too."""
    tests: dict[str, set[int]] = {}
    for failure in failures:
        tests.setdefault(failure.signature, set()).add(failure.test)
        tests.setdefault(ANY_SIGNATURE, set()).add(failure.test)
    return tests
