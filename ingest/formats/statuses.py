"""The words that tables, JSON and JUnit's dialects use for how a test ended."""

import re
from collections.abc import Iterable

from triage.classify.secrets import mask_secrets
from triage.reported import ReportedAttempt, Status

_WORDS = {
    Status.PASSED: ("passed", "pass", "ok", "success"),
    Status.FAILED: ("failed", "fail", "failure", "error", "muted", "muted failure"),
    Status.SKIPPED: ("skipped", "skip", "ignored", "unknown"),  # TeamCity calls a skipped test unknown
    Status.INTERRUPTED: ("interrupted",),
}
STATUS_OF_WORD = {word: status for status, words in _WORDS.items() for word in words}
# What JUnit's dialects write in a case's attributes, without spaces or hyphens.
_CASE_WORDS = {
    Status.FAILED: "failed fail failure error errored broken crashed panicked timeout timedout",
    Status.SKIPPED: "skipped skip ignored disabled pending todo suppressed filtered excluded"
    " notrun notexecuted untested blocked inconclusive undefined",
    Status.INTERRUPTED: "interrupted cancelled canceled aborted",
}
_STATUS_OF_CASE = {word: status for status, words in _CASE_WORDS.items() for word in words.split()}


def any_failed(attempts: Iterable[ReportedAttempt]) -> bool:
    return any(attempt.status is Status.FAILED for attempt in attempts)


def status_of_case(word: str) -> Status | None:
    """None for a word that leaves the case passed, such as "run" or "completed"."""
    return _STATUS_OF_CASE.get(re.sub("[ _-]", "", word.lower()))


def read_status(word: str) -> Status:
    try:
        return STATUS_OF_WORD[word.strip().lower()]
    except KeyError:
        raise ValueError(f"the status {mask_secrets(word)[:60]!r} is not passed, failed or skipped") from None
