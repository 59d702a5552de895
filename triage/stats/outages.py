"""Finds outages night by night: one signature striking many tests that had been passing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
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
# After this many nights it is no outage but the way things are, and its tests are broken.
LONGEST_NIGHTS, LONGEST_BLACKOUT_NIGHTS = 14, 30
# An outage whose tests no longer run is closed after this many nights.
LONGEST_WAIT = 14


class Strike(NamedTuple):
    """A failure, with what its test had been doing before that night."""

    signature: str
    silent: bool
    series: int
    test: int
    was_passing: bool
    first_seen: bool


@dataclass(slots=True)
class Outage:
    """An outage that has not been seen to end. It is known by its signature and first night."""

    signature: str
    first_night: int
    nights: int = 0  # on which it struck
    waited: int = 0  # nights since it last did
    # The series that had been passing, each with the signature that it failed with.
    victims: dict[int, str] = field(default_factory=dict)
    cleared: set[int] = field(default_factory=set)  # victims whose latest night was free of it


class Findings(NamedTuple):
    owners: list[Outage | None]  # for each strike
    lapsed: list[Outage]  # went on for too long to be an outage


class _Tonight:
    """One night's failures, counted in tests so that a test with many variants is still one test."""

    def __init__(self, strikes: Sequence[Strike], passing: int) -> None:
        self.strikes = strikes
        self.passing = passing
        self.struck = _tests_by_signature(strike for strike in strikes if strike.was_passing)
        self.silent = {strike.signature for strike in strikes if strike.silent}
        self.fallen = len(set().union(*self.struck.values()))
        self.blackout = self.fallen > 0 and self.fallen >= BLACKOUT_SHARE * passing

    def count(self, signature: str) -> int:
        return len(self.struck.get(signature, ()))

    def is_outage(self, signature: str, usual: float) -> bool:
        struck = self.count(signature)
        if self.blackout and 2 * struck >= self.fallen and struck >= max(BLACKOUT_AT_LEAST, 1.5 * usual):
            return True
        many = min(max(MANY_SHARE * self.passing, MANY_AT_LEAST), MANY_AT_MOST)
        many = min(many, max(SMALL_SHARE * self.passing, SMALL_AT_LEAST))
        if signature in self.silent:
            # Having no message is weak evidence of one cause.
            many = max(many, MANY_AT_LEAST, self.passing / 2)
        return struck >= max(many, 2 * usual + 4 * sqrt(usual))


@dataclass(slots=True)
class OutageWatch:
    """What must be remembered between nights."""

    usual: dict[str, float] = field(default_factory=dict)  # tests that each signature ordinarily strikes
    usual_at_first: dict[str, float] = field(default_factory=dict)  # among tests on their first night
    ongoing: list[Outage] = field(default_factory=list)

    def add_night(self, night: int, strikes: Sequence[Strike], ran: Iterable[int], passing: int) -> Findings:
        """`ran` is the series that passed or failed; `passing` counts their tests that had been passing."""
        tonight = _Tonight(strikes, passing)
        ran = set(ran) if self.ongoing else set()
        self.ongoing = [outage for outage in self.ongoing if self._goes_on(outage, tonight, ran)]
        known = {outage.signature for outage in self.ongoing}
        self.ongoing += [
            Outage(signature, night)
            for signature in sorted(tonight.struck.keys() - known)
            if tonight.is_outage(signature, self._usual(signature))
        ]

        longest = LONGEST_BLACKOUT_NIGHTS if tonight.blackout else LONGEST_NIGHTS
        lapsed = [outage for outage in self.ongoing if not outage.waited and outage.nights >= longest]
        self.ongoing = [outage for outage in self.ongoing if outage not in lapsed]

        owners = self._assign(tonight)
        ordinary = [strike for strike, owner in zip(strikes, owners, strict=True) if not owner]
        self.usual = _remembered(self.usual, MEMORY, (each for each in ordinary if each.was_passing))
        self.usual_at_first = _remembered(
            self.usual_at_first, FIRST_NIGHT_MEMORY, (each for each in ordinary if each.first_seen)
        )
        return Findings(owners, lapsed)

    def _goes_on(self, outage: Outage, tonight: _Tonight, ran: set[int]) -> bool:
        """It ends once most of its victims have run free of it, so a small partial run settles nothing."""
        hit = {
            strike.series
            for strike in tonight.strikes
            if strike.signature in (outage.signature, outage.victims.get(strike.series))
        }
        outage.cleared = (outage.cleared | (outage.victims.keys() & ran)) - hit
        outage.waited = 0 if hit else outage.waited + 1
        if tonight.is_outage(outage.signature, self._usual(outage.signature)):
            return True
        return 2 * len(outage.cleared) <= len(outage.victims) and outage.waited <= LONGEST_WAIT

    def _assign(self, tonight: _Tonight) -> list[Outage | None]:
        striking = [outage for outage in self.ongoing if not outage.waited]
        by_signature = {outage.signature: outage for outage in striking}
        widest = max(striking, key=lambda outage: tonight.count(outage.signature), default=None)
        if widest and tonight.blackout and tonight.count(widest.signature):
            # One cause has several wordings when it stops everything: each tool words it differently.
            by_signature = dict.fromkeys(tonight.struck, widest) | by_signature
        by_victim = {victim: outage for outage in striking for victim in outage.victims.items()}

        owners = []
        for strike in tonight.strikes:
            owner = by_signature.get(strike.signature) or by_victim.get((strike.series, strike.signature))
            if owner and strike.was_passing:
                owner.victims[strike.series] = strike.signature
            owners.append(owner)
        for outage in striking:
            outage.nights += 1
        return owners

    def _usual(self, signature: str) -> float:
        return max(self.usual.get(signature, 0), self.usual_at_first.get(signature, 0))


def _remembered(usual: Mapping[str, float], memory: float, strikes: Iterable[Strike]) -> dict[str, float]:
    faded = {signature: memory * count for signature, count in usual.items() if count > 1}
    for signature, tests in _tests_by_signature(strikes).items():
        faded[signature] = max(faded.get(signature, 0), len(tests))
    return faded


def _tests_by_signature(strikes: Iterable[Strike]) -> dict[str, set[int]]:
    tests: dict[str, set[int]] = {}
    for strike in strikes:
        tests.setdefault(strike.signature, set()).add(strike.test)
    return tests
