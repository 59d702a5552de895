"""Go's JUnit converters mark every test that a crash cut off as failed. This corrects that."""

import re

from ingest.formats.go_crashes import TIME_LIMIT, listed_as_running
from ingest.formats.messages import join_messages
from ingest.formats.subtests import parents_of
from triage.reported import ReportedAttempt, Status

NO_RESULT = "No test result found"
_PANIC = re.compile(r"^(?:panic|fatal error): ", re.MULTILINE)


def settle_unfinished(attempts: list[ReportedAttempt], suite_output: list[str]) -> list[ReportedAttempt]:
    """One package's attempts, with cut-off tests marked interrupted unless they crashed or timed out."""
    if not any(map(_is_unfinished, attempts)):
        return attempts
    texts = [*suite_output, *(attempt.message for attempt in attempts)]
    panic = next((text[found.start() :] for text in texts if (found := _PANIC.search(text))), "")
    if not panic:
        return attempts
    running = set(listed_as_running(panic))
    running.update(parent for test in list(running) for parent in parents_of(test))
    return [_settled(attempt, panic, running) if _is_unfinished(attempt) else attempt for attempt in attempts]


def _is_unfinished(attempt: ReportedAttempt) -> bool:
    message = attempt.message
    return attempt.status is Status.FAILED and (
        message.startswith(NO_RESULT) or (message.startswith("=== RUN") and "--- FAIL" not in message)
    )


def _settled(attempt: ReportedAttempt, panic: str, running: set[str]) -> ReportedAttempt:
    if running:
        at_fault = attempt.test in running
    elif TIME_LIMIT in panic:
        at_fault = attempt.message.count("=== PAUSE") <= attempt.message.count("=== CONT")
    else:
        at_fault = panic in attempt.message or f".{attempt.test}" in panic
    if at_fault:
        return attempt._replace(message=join_messages(attempt.message, panic))
    return attempt._replace(status=Status.INTERRUPTED, message="")
