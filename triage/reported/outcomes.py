"""The counting rules for one result."""

from collections.abc import Sequence
from enum import IntEnum


class Outcome(IntEnum):
    """How a test ended in one run, over all its attempts. The numbers are stored."""

    PASSED = 1
    FAILED = 2
    PASSED_ON_RETRY = 3
    SKIPPED = 4
    INTERRUPTED = 5

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


# The two parts of a failure rate.
FAILING = (Outcome.FAILED, Outcome.PASSED_ON_RETRY)
COUNTED = (Outcome.PASSED, *FAILING)


def outcome_of(attempts: Sequence[Outcome]) -> Outcome:
    """The outcome of a test's attempts, given in the order they ran."""
    finished = [attempt for attempt in attempts if attempt in (Outcome.PASSED, Outcome.FAILED)]
    if not finished:
        return Outcome.INTERRUPTED if Outcome.INTERRUPTED in attempts else Outcome.SKIPPED
    if finished[-1] == Outcome.FAILED:
        return Outcome.FAILED
    return Outcome.PASSED_ON_RETRY if Outcome.FAILED in finished else Outcome.PASSED
