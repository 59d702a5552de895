"""Finds the nights on which more of a suite's passing tests began to fail than chance explains.

Each test has its own chance of failing after a pass. Few tests have failed often enough to show it, so it
leans on the suite's rate, and that on the project's. On a generally bad night every chance is higher.
"""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import comb
from typing import Generic, NamedTuple, TypeVar

FEWEST_TESTS = 3
PASSES_BEFORE = 3  # in a row, for a test to have been passing
HISTORY_NIGHTS = 28
SIZE_NIGHTS = 8  # a suite's size is the most tests that it ran on so many nights
# The chance of a false cluster in a whole project on one night. Suites share it by their number of tests.
FALSE_ALARM = 0.01
# How many runs of its own a test, or a suite, needs before they weigh as much as the wider rate.
TEST_WEIGHT, SUITE_WEIGHT = 5, 100
HIGHEST_CHANCE = 0.95
MOST_TO_RULE_OUT = 30  # quickly; more failures would overflow the arithmetic

Key = TypeVar("Key")


@dataclass
class SuiteHistory:
    """One suite in one variant, without outages. Nights are numbered in order."""

    ran: Mapping[int, int]  # how many tests, by night
    failed: Mapping[int, set[int]]  # which of them, by night


class Suspects(NamedTuple, Generic[Key]):
    """They are a cluster if at least `needed` of them had really run and passed before.

    A `SuiteHistory` cannot tell that, as it names only the tests that failed.
    """

    suite: Key
    night: int
    tests: set[int]
    needed: int


def find_clusters(suites: Mapping[Key, SuiteHistory], nights: Iterable[int]) -> Iterator[Suspects[Key]]:
    """Each night is judged by itself and the nights before, so later ones never change the answer."""
    onsets = {key: _Onsets(history) for key, history in suites.items()}
    for night in nights:
        tonight = {key: each for key, each in onsets.items() if night in each.began}
        suspects = {key: tests for key, each in tonight.items() if (tests := each.suspects(night))}
        if not suspects:
            continue
        past = {key: each.before(night) for key, each in onsets.items()}
        overall = (sum(n for n, _ in past.values()) + 1) / (sum(n for _, n in past.values()) + 2)
        rate = {
            key: (past[key][0] + SUITE_WEIGHT * overall) / (past[key][1] + SUITE_WEIGHT) for key in tonight
        }
        seen = sum(len(each.began[night]) for each in tonight.values())
        due = sum(rate[key] * each.passing[night] for key, each in tonight.items())
        passing = sum(each.passing[night] for each in tonight.values())
        for key, tests in suspects.items():
            own = tonight[key]
            allowed = FALSE_ALARM * own.passing[night] / passing
            if own.least_chance_of(len(tests), night, rate[key]) >= allowed:
                continue
            badness = (seen - len(own.began[night]) + 1) / (due - rate[key] * own.passing[night] + 1)
            chances = [min(each * max(badness, 1), HIGHEST_CHANCE) for each in own.chances(night, rate[key])]
            if needed := _fewest_beyond_chance(chances, len(tests), allowed):
                yield Suspects(key, night, tests, needed)


class _Onsets:
    """For each night of a suite, the tests that had not failed on its night before, and began to."""

    def __init__(self, history: SuiteHistory) -> None:
        self.failed = defaultdict(set, history.failed)
        self.began: dict[int, set[int]] = {}
        self.passing: dict[int, int] = {}
        self.whole: list[int] = []  # a night that lacks most of the suite says little of what was passing
        sizes: deque[int] = deque(maxlen=SIZE_NIGHTS)
        for night, ran in sorted(history.ran.items()):
            if self.whole:
                earlier = self._failed_in_last(1, night)
                self.began[night] = self.failed[night] - earlier
                self.passing[night] = max(ran - len(earlier), len(self.began[night]))
            sizes.append(ran)
            if 2 * ran >= max(sizes):
                self.whole.append(night)
        # Running totals, as `before` is asked of every suite for every night.
        self._nights = list(self.began)
        self._began_so_far = [0, *accumulate(map(len, self.began.values()))]
        self._passing_so_far = [0, *accumulate(self.passing.values())]

    def suspects(self, night: int) -> set[int]:
        if len(self.began[night]) < FEWEST_TESTS:
            return set()
        tests = self.began[night] - self._failed_in_last(PASSES_BEFORE, night)
        return tests if len(tests) >= FEWEST_TESTS else set()

    def before(self, night: int) -> tuple[int, int]:
        """How often a passing test began to fail, and how often one could have."""
        first, last = self._history(night)
        began, passing = self._began_so_far, self._passing_so_far
        return began[last] - began[first], passing[last] - passing[first]

    def least_chance_of(self, failures: int, night: int, suite_rate: float) -> float:
        """That so many fail even if no test ever had. It is quick, and rules out most suspects."""
        first, last = self._history(night)
        chance = min(TEST_WEIGHT * suite_rate / (last - first + TEST_WEIGHT), HIGHEST_CHANCE)
        tests = self.passing[night] - len(self._failed_in_last(PASSES_BEFORE, night))
        if failures > min(tests, MOST_TO_RULE_OUT):
            return 0
        return comb(tests, failures) * chance**failures * (1 - chance) ** (tests - failures)

    def chances(self, night: int, suite_rate: float) -> list[float]:
        """For each test that had been passing, that it fails tonight."""
        nights = self._nights[slice(*self._history(night))]
        began = Counter(test for each in nights for test in self.began[each])
        failed = Counter(test for each in nights for test in self.failed[each])
        lately = self._failed_in_last(PASSES_BEFORE, night)
        own = [(began[test], len(nights) - failed[test]) for test in failed.keys() - lately]
        resting = len(lately - self._failed_in_last(1, night))
        passing = max(self.passing[night] - resting, len(self.began[night] - lately))
        own += [(0, len(nights))] * (passing - len(own))
        return [(count + TEST_WEIGHT * suite_rate) / (passes + TEST_WEIGHT) for count, passes in own]

    def _history(self, night: int) -> tuple[int, int]:
        return bisect_left(self._nights, night - HISTORY_NIGHTS), bisect_left(self._nights, night)

    def _failed_in_last(self, count: int, night: int) -> set[int]:
        start = self.whole[max(bisect_left(self.whole, night) - count, 0)]
        return set().union(*(self.failed[each] for each in range(start, night)))


def _fewest_beyond_chance(chances: Sequence[float], most: int, allowed: float) -> int:
    """The smallest number of failures, up to `most`, that is reached less often than `allowed`. Else 0."""
    expected = sum(chances)
    if most <= expected:
        return 0
    # Thirty above twice the mean is beyond any chance that matters, and bounds the work for a huge suite.
    most = min(most, int(2 * expected) + 30)
    exactly = [1.0] + [0.0] * (most - 1)  # the Poisson binomial distribution, up to `most`
    for chance in chances:
        exactly = [
            same * (1 - chance) + fewer * chance
            for same, fewer in zip(exactly, [0.0, *exactly], strict=False)
        ]
    at_least = 1.0
    for count, chance in enumerate(exactly, 1):
        at_least -= chance
        if count >= FEWEST_TESTS and at_least < allowed:
            return count
    return 0
