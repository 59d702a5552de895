"""The counting rules for one result."""

from collections.abc import Sequence
from enum import IntEnum

from triage.reported import Status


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


def outcome_of(statuses: Sequence[Status]) -> Outcome:
    """The outcome of a test's attempts, given in the order they ran."""
    finished = [status for status in statuses if status in (Status.PASSED, Status.FAILED)]
    if not finished:
        return Outcome.INTERRUPTED if Status.INTERRUPTED in statuses else Outcome.SKIPPED
    if finished[-1] == Status.FAILED:
        return Outcome.FAILED
    return Outcome.PASSED_ON_RETRY if Status.FAILED in finished else Outcome.PASSED
