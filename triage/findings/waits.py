"""Whether a limit is too tight or a wait hangs, judged by how long the same tests take when they pass.

CI times whole tests, not waits. So a pass is measured against its own test's time-outs: one that ends a
minute sooner than they do had about a minute of the limit to spare.
"""

from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from triage.lib.wording import day, duration

FEWEST_PASSES = 5
# Shares of the limit.
FAR, NEAR, PAST = 0.6, 0.8, 1.05
# Shares of the passes.
CROWD, STRAYS, NEARLY_ALL = 0.2, 0.1, 0.95
FEWEST_PAST = 3


class Reading(StrEnum):
    TIGHT = "Too tight"
    HANG = "Hang"
    RAISED = "Fix held"
    UNCLEAR = "Unclear"


class Pass(NamedTuple):
    night: date
    test_id: int
    seconds: float
    used: float  # the share of the limit


class Judgement(NamedTuple):
    reading: Reading
    reason: str


def cut_off(timed_out: Sequence[float], limit: float | None) -> float | None:
    """How long one test runs when it times out. None if the limit spans more than this test."""
    usual = median(timed_out) if timed_out else limit
    return usual if usual and usual >= NEAR * (limit or 0) else None


def share_used(seconds: float, cut_off: float, limit: float | None) -> float:
    return 1 - (cut_off - seconds) / (limit or cut_off)


def judge_wait(passes: Sequence[Pass], stopped_after: date | None, limit_known: bool) -> Judgement:
    """With no known limit, a short wait at a test's end would look tight, so only a hang can be told."""
    before = [each for each in passes if not stopped_after or each.night <= stopped_after]
    since = [each for each in passes if stopped_after and each.night > stopped_after]
    near = sum(NEAR <= each.used <= PAST for each in before)
    bounded = limit_known and len(_past(before)) <= STRAYS * len(before)
    crowded = len(before) >= FEWEST_PASSES and bounded and near >= CROWD * len(before)
    crowding = f"{near:,} of {len(before):,} passes came within a fifth of it"

    # Only a limit that held passes back before can be seen to have moved.
    if stopped_after and before and bounded and len(past := _past(since)) >= FEWEST_PAST:
        was = f"The limit was too tight: {crowding}. " if crowded else ""
        longest = duration(max(each.seconds for each in past))
        return Judgement(
            Reading.RAISED,
            f"{was}After {day(stopped_after)} there were no time-outs, and {len(past):,} of {len(since):,} "
            f"passes ran past the old limit, up to {longest}. It seems to be raised, and the fix held.",
        )
    if crowded:
        return Judgement(Reading.TIGHT, f"The limit is probably too tight: {crowding}.")
    if len(passes) < FEWEST_PASSES:
        return Judgement(Reading.UNCLEAR, "There are too few timed passes to compare with the limit.")
    far = [each.seconds for each in passes if each.used <= FAR]
    if len(far) >= NEARLY_ALL * len(passes):
        return Judgement(
            Reading.HANG,
            f"It looks like a hang: {len(far):,} of {len(passes):,} passes ended far short of the limit, "
            f"usually in {duration(median(far))}. A longer limit is unlikely to help.",
        )
    if not limit_known:
        return Judgement(Reading.UNCLEAR, "The message names no limit, and the passes show no clear hang.")
    if not bounded:
        return Judgement(
            Reading.UNCLEAR, "Passes often outlast the time-outs, so they say little of this wait."
        )
    return Judgement(Reading.UNCLEAR, "Passes neither crowd the limit nor stay far from it.")


def _past(passes: Sequence[Pass]) -> list[Pass]:
    return [each for each in passes if each.used > PAST]
