"""How a test changed from one night to another."""

from enum import Enum

from triage.reported.outcomes import Outcome

# A test that ran several times in a night is known by its worst result.
WORST_FIRST = (Outcome.FAILED, Outcome.PASSED_ON_RETRY, Outcome.PASSED, Outcome.INTERRUPTED, Outcome.SKIPPED)


class ResultChange(Enum):
    """In the order in which they matter to a release."""

    NEWLY_FAILING = "Newly failing", "Failed on the later night, and had not been failing."
    FIXED = "Fixed", "Failed on the earlier night, and passed on the later at the first attempt."
    NEWLY_SKIPPED = "Newly skipped", "Skipped on the later night only, so nothing is known of them."
    NOT_RUN = "Not run", "No result on the later night, or interrupted. They may still be failing."
    RETRIED = "Passed on retry", "Passed on the later night, but only after a failed attempt."
    STILL_FAILING = (
        "Still failing",
        "Failed on the later night, and on the earlier or when last run before it.",
    )
    NEWLY_RUN = "Newly run", "Passed on the later night, and had no pass or failure on the earlier."

    def __init__(self, label: str, meaning: str) -> None:
        self.label, self.meaning = label, meaning

    @property
    def key(self) -> str:
        return self.name.lower()


def change_between(before: Outcome | None, after: Outcome | None) -> ResultChange | None:
    """None stands for no result, and as the answer for nothing to report."""
    match after:
        case Outcome.FAILED:
            return ResultChange.STILL_FAILING if before is Outcome.FAILED else ResultChange.NEWLY_FAILING
        case Outcome.PASSED_ON_RETRY:
            return ResultChange.RETRIED
        case Outcome.PASSED if before is Outcome.FAILED:
            return ResultChange.FIXED
        case Outcome.PASSED:
            return None if before in (Outcome.PASSED, Outcome.PASSED_ON_RETRY) else ResultChange.NEWLY_RUN
        case Outcome.SKIPPED:
            return None if before is Outcome.SKIPPED else ResultChange.NEWLY_SKIPPED
        case None if before in (None, Outcome.SKIPPED):
            return None
    return ResultChange.NOT_RUN
