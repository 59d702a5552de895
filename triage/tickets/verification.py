"""Whether a ticket's failures have stopped, in one variant."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum, StrEnum, auto
from math import floor, log
from typing import NamedTuple

from triage.lib.wording import counted
from triage.stats.rates import Rate

LUCK = 0.05
# The old rate is read from this many runs: a month of nightlies.
OLD_RUNS = 31
# Fewer failures than this cannot show when a bad stretch began or ended.
STRETCH_FAILURES = 3
# With many tests, one nearly always fails for another reason. So a run counts as clean if the tests that
# passed in it account for this share of the ticket's past failures.
CLEAN_SHARE = 0.9
# A test with no result in this many runs was removed, and is not waited for.
REMOVED_AFTER = 7
# An open ticket needs at least this many clean runs before it is shown as passing again.
FEWEST_PASSES = 3


class Seen(Enum):
    """What one result means for a ticket."""

    PASS = auto()
    FAILURE = auto()
    OTHER_FAILURE = auto()
    SKIP = auto()
    INTERRUPTION = auto()


class FixState(StrEnum):
    """From worst to best. A ticket takes the state of its worst variant."""

    FAILED_AGAIN = "failed_again"
    FAILING = "failing"
    SKIPPED = "skipped"
    VERIFYING = "verifying"
    PASSING = "passing"
    FIXED = "fixed"
    RETIRED = "retired"  # last, so that it holds up no other variant

    @property
    def label(self) -> str:
        special = {FixState.PASSING: "Passing again", FixState.RETIRED: "No longer runs"}
        return special.get(self) or self.replace("_", " ").capitalize()


class Observation(NamedTuple):
    """`test` is None for a failure of a test whose other results were not read."""

    test: Hashable
    at: datetime
    night: date
    seen: Seen


@dataclass(frozen=True, slots=True)
class FixCheck:
    """`on` is the night on which the state was reached; while failing, the night of the last failure."""

    state: FixState
    sentence: str
    reason: str
    old_rate: Rate
    clean: int = 0
    needed: int = 0
    on: date | None = None


@dataclass(frozen=True, slots=True)
class _Run:
    """One run of all the ticket's tests. They often fail together, so they count as a single trial."""

    night: date
    tests: dict[Hashable, Seen]

    def saw(self, seen: Seen) -> bool:
        return seen in self.tests.values()


def clean_runs_needed(rate: float) -> int:
    """The fewest clean runs in a row that are under 5% likely at this failure rate."""
    return 1 if rate >= 1 else floor(log(LUCK) / log(1 - rate)) + 1


def verify_fix(observations: Sequence[Observation], fixed_at: datetime) -> FixCheck | None:
    """For a ticket closed as done. None if there is nothing to verify."""
    before = _runs(each for each in observations if each.at < fixed_at)
    after = _runs(each for each in observations if each.at >= fixed_at)
    old = _old_rate(before)
    if again := [run for run in after if run.saw(Seen.FAILURE)]:
        reason = f"The ticket's failure came back in {len(again)} of {len(after)} runs since the fix."
        return FixCheck(
            FixState.FAILED_AGAIN, f"failed again on {again[0].night}", reason, old, on=again[0].night
        )
    if not old.value:
        return _only_skipped(after)
    needed = clean_runs_needed(old.value)
    weights = _weights(before, after)
    clean = [run for run in after if _is_clean(run, weights)]
    if len(clean) >= needed:
        night = clean[needed - 1].night
        return FixCheck(FixState.FIXED, "fixed", _odds(old, needed), old, needed, needed, night)
    if skipped := _skipped_since(after, weights):
        return _skipped(skipped, old, len(clean), needed)
    reason = _odds(old, needed)
    if spoilt := len(after) - len(clean):
        reason += f" Not counted: {spoilt} with a skip, a missing result or a failure of another kind."
    sentence = f"verifying: {len(clean)} of {counted(needed, 'clean run')}"
    return FixCheck(FixState.VERIFYING, sentence, reason, old, len(clean), needed)


def watch_open(observations: Sequence[Observation]) -> FixCheck | None:
    """For an open ticket: do its tests still fail, pass again, or were they only switched off?"""
    runs = _runs(observations)
    failed = [index for index, run in enumerate(runs) if run.saw(Seen.FAILURE)]
    if not failed:
        return _only_skipped(runs)
    before, after = runs[: failed[-1] + 1], runs[failed[-1] + 1 :]
    old = _old_rate(before)
    needed = max(clean_runs_needed(old.failures / old.runs), FEWEST_PASSES)
    weights = _weights(before, after)
    clean = [run for run in after if _is_clean(run, weights)]
    if skipped := _skipped_since(after, weights):
        return _skipped(skipped, old, len(clean), needed)
    last = before[-1].night
    if len(clean) >= needed:
        sentence = f"passing again: {counted(len(clean), 'clean run')}"
        reason = f"Last failed on {last}. {_odds(old, needed)}"
        return FixCheck(FixState.PASSING, sentence, reason, old, len(clean), needed, clean[needed - 1].night)
    reason = f"It failed in {old.count} runs up to then, with {counted(len(clean), 'clean run')} since."
    return FixCheck(FixState.FAILING, f"last failed on {last}", reason, old, len(clean), needed, last)


def not_fixed(check: FixCheck, last_failed: date, other_error: str, is_open: bool) -> FixCheck:
    """For a ticket whose own failure is gone, but whose tests went on failing with another."""
    reason = f"Its own failure was last seen on {last_failed}, but its tests went on failing"
    reason += f" with “{other_error}”. If that is the same problem, merge the two." if other_error else "."
    state, on = (FixState.FAILING, last_failed) if is_open else (FixState.VERIFYING, None)
    sentence = "not fixed: its tests now fail another way"
    return FixCheck(state, sentence, reason, check.old_rate, 0, check.needed, on)


def retired(check: FixCheck, last_ran: date) -> FixCheck:
    """For a variant in which the ticket's tests no longer run. What was settled there stands."""
    if check.state in (FixState.FAILED_AGAIN, FixState.PASSING, FixState.FIXED):
        return check
    reason = "Its tests no longer run in this variant, so it is not waited for."
    sentence = f"not run since {last_ran}"
    return FixCheck(FixState.RETIRED, sentence, reason, check.old_rate, check.clean, check.needed, last_ran)


def _runs(observations: Iterable[Observation]) -> list[_Run]:
    turns: Counter[tuple[date, Hashable]] = Counter()
    runs: dict[tuple[date, int], dict[Hashable, Seen]] = defaultdict(dict)
    for each in sorted(observations, key=lambda each: each.at):
        turns[each.night, each.test] += 1
        runs[each.night, turns[each.night, each.test]][each.test] = each.seen
    return [_Run(night, runs[night, turn]) for night, turn in sorted(runs)]


def _old_rate(runs: Sequence[_Run]) -> Rate:
    """The failure rate while the problem lasted. Long runs of passes before and after it are left out."""
    counted = (Seen.PASS, Seen.FAILURE, Seen.OTHER_FAILURE)
    failed = [run.saw(Seen.FAILURE) for run in runs if any(map(run.saw, counted))]
    if not any(failed):
        return Rate(0, len(failed))
    end = len(failed) - failed[::-1].index(True)
    start = failed.index(True, max(0, end - OLD_RUNS))
    failures = sum(failed[start:end])
    # The stretch begins and ends with a failure by construction, so one failure is not counted.
    passing = 1 - (failures - 1) / (end - start) if failures >= STRETCH_FAILURES else 1
    if passing ** (len(failed) - end) >= LUCK:
        end = len(failed)
    earliest = max(0, end - OLD_RUNS)
    began_lately = earliest < start and passing ** (start - earliest) < LUCK
    if began_lately or not any(failed[earliest:end]):
        earliest = start
    return Rate(sum(failed[earliest:end]), end - earliest)


def _weights(before: Sequence[_Run], after: Sequence[_Run]) -> Counter[Hashable]:
    """How many of the latest failures each test had."""
    failing = [run for run in before if run.saw(Seen.FAILURE)][-OLD_RUNS:]
    present = {test for run in [*before, *after][-REMOVED_AFTER:] for test in run.tests}
    seen = [pair for run in failing for pair in run.tests.items()]
    failures = [test for test, what in seen if what == Seen.FAILURE and test is not None]
    return Counter([test for test in failures if test in present] or failures)


def _is_clean(run: _Run, weights: Counter[Hashable]) -> bool:
    passed = sum(weight for test, weight in weights.items() if run.tests.get(test) == Seen.PASS)
    return passed > 0 and passed >= CLEAN_SHARE * weights.total() and not _has_skip(run, weights)


def _has_skip(run: _Run, weights: Counter[Hashable]) -> bool:
    return any(run.tests.get(test) == Seen.SKIP for test in weights)


def _skipped_since(runs: Sequence[_Run], weights: Counter[Hashable]) -> date | None:
    since = None
    for run in reversed(runs):
        if not _has_skip(run, weights):
            break
        since = run.night
    return since


def _only_skipped(runs: Sequence[_Run]) -> FixCheck | None:
    """For tests that were switched off before any failure was recorded."""
    since = _skipped_since(runs, Counter(test for run in runs for test in run.tests))
    return _skipped(since, Rate(), 0, 0) if since else None


def _skipped(since: date, old: Rate, clean: int, needed: int) -> FixCheck:
    reason = "A test was switched off, which says nothing about a fix."
    return FixCheck(FixState.SKIPPED, f"skipped since {since}", reason, old, clean, needed, since)


def _odds(old: Rate, needed: int) -> str:
    return f"At the old rate, {old}, luck gives {counted(needed, 'clean run')} less than one time in twenty."
