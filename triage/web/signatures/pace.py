"""How long a timed-out test takes when it passes, set against the limit that it hit."""

from collections.abc import Sequence
from typing import NamedTuple

from triage.web.signatures.ending import Trial

# A test does more than wait, so its own time speaks of the limit only when the two are about the same.
NEAR = 0.15


class Pace(NamedTuple):
    longest_before: float  # of the passes up to its last night
    longest_since: float  # 0 unless passes since then have run well past the limit


def pace_of(trials: Sequence[Trial], limit_seconds: float) -> Pace | None:
    """None unless the slowest passes came close to the limit, as they do when it is too tight."""
    last_seen = max((trial.night for trial in trials if trial.struck), default=None)
    if last_seen is None:
        return None
    passes = [(trial.night > last_seen, trial.duration or 0) for trial in trials if trial.passed]
    before = max((seconds for later, seconds in passes if not later), default=0)
    since = max((seconds for later, seconds in passes if later), default=0)
    if abs(before - limit_seconds) > NEAR * limit_seconds:
        return None
    return Pace(before, since if since > (1 + NEAR) * limit_seconds else 0)
