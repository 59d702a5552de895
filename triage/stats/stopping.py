"""Whether a kind of failure has stopped, and whether the code changed when it did.

`failed` has a flag for each night on which the failure could have happened, oldest first.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from itertools import dropwhile
from typing import NamedTuple

FEWEST_QUIET_NIGHTS, ENOUGH_QUIET_NIGHTS = 3, 7
CHANCE_TO_STOP = 0.05
NIGHTS_BEFORE = 28  # from which its old rate is taken
STEADY_RUNS = 3  # a test that failed so many in a row is taken to fail every time


class Trial(NamedTuple):
    """One run of a test that has had the failure."""

    night: date
    series_id: int
    failed: bool  # with this failure; if it failed with another, it has neither failed nor passed
    passed: bool
    commit: str
    other: int | None = None  # the signature, if it failed with another


class Aftermath(NamedTuple):
    """What tests did in their first runs after a failure was last seen."""

    still_fail: bool  # at least half of them never passed
    others: list[int]  # the signatures that at least half of them failed with, the commonest first
    repeated: set[int]  # the signatures that came on several nights


class Commits(NamedTuple):
    """What the last failure and the first pass built. Both are empty where the commits show nothing."""

    last_bad: str = ""
    first_good: str = ""

    @property
    def are_same(self) -> bool:
        return bool(self.last_bad) and self.last_bad == self.first_good


def has_stopped(failed: Sequence[bool]) -> bool:
    quiet = quiet_at_end(failed)
    if quiet < FEWEST_QUIET_NIGHTS:
        return False
    return quiet >= ENOUGH_QUIET_NIGHTS or sum(failed) < 2 or chance_of_quiet(failed) < CHANCE_TO_STOP


def quiet_at_end(failed: Sequence[bool]) -> int:
    return next((quiet for quiet, each in enumerate(reversed(failed)) if each), len(failed))


def chance_of_quiet(failed: Sequence[bool]) -> float:
    """How likely the quiet nights at the end are at the old rate, itself uncertain (Beta-binomial)."""
    quiet = quiet_at_end(failed)
    before = list(dropwhile(lambda each: not each, failed[: len(failed) - quiet][-NIGHTS_BEFORE:]))
    # The first and last of these are always failures, so they say nothing about the rate.
    between = before[1:-1]
    chance = 1.0
    for night in range(min(quiet, NIGHTS_BEFORE)):
        chance *= (between.count(False) + 1 + night) / (len(between) + 2 + night)
    return chance


def aftermath(trials: Iterable[Trial]) -> Aftermath:
    """Takes the trials since the last failure, oldest first."""
    by_series = defaultdict(list)
    for trial in trials:
        by_series[trial.series_id].append(trial)
    firsts = [own[:ENOUGH_QUIET_NIGHTS] for own in by_series.values()]
    never_passed = sum(not any(trial.passed for trial in own) for own in firsts)
    failures = [(trial.other, trial) for own in firsts for trial in own if trial.other]
    tests = Counter(other for other, _ in {(other, trial.series_id) for other, trial in failures})
    nights = Counter(other for other, _ in {(other, trial.night) for other, trial in failures})
    by_size = Counter(other for other, _ in failures).most_common()
    return Aftermath(
        still_fail=2 * never_passed >= len(firsts) > 0,
        others=[other for other, _ in by_size if 2 * tests[other] >= len(firsts)],
        repeated={other for other, count in nights.items() if count > 1},
    )


def commits_at_stop(trials: Collection[Trial], last_night: date, sudden: bool = False) -> Commits:
    """Takes trials oldest first. `sudden` is for an outage, whose end is known to the night.

    If a test failed every time, its first pass dates the end. A flaky one would often have passed anyway,
    so its next seven passes must all be on the same commit, and a change of commit proves nothing.
    """
    pairs, steady = [], True
    for failure in (trial for trial in trials if trial.failed and trial.night == last_night):
        own = [trial for trial in trials if trial.series_id == failure.series_id]
        lead_up = [trial.failed for trial in own if trial.night <= last_night][-STEADY_RUNS:]
        was_steady = sudden or sum(lead_up) == STEADY_RUNS
        steady &= was_steady
        passes = [trial for trial in own if trial.night > last_night and trial.passed]
        pairs += [
            Commits(failure.commit, each.commit)
            for each in passes[: 1 if was_steady else ENOUGH_QUIET_NIGHTS]
        ]
    if not pairs or not all(map(all, pairs)):
        return Commits()
    if changed := [pair for pair in pairs if not pair.are_same]:
        return changed[0] if steady else Commits()
    return pairs[0]
