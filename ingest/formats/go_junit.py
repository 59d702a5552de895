"""Go's JUnit converters mark every test that a crash cut off as failed. This corrects that."""

import re
from functools import cache

from ingest.formats.go_crashes import TIME_LIMIT, listed_as_running
from ingest.formats.messages import join_messages
from triage.reported import ReportedAttempt, Status
from triage.reported.subtests import parents_of

NO_RESULT = "No test result found"
_PANIC = re.compile(r"^(?:panic|fatal error): ", re.MULTILINE)


def settle_unfinished(attempts: list[ReportedAttempt], suite_output: list[str]) -> list[ReportedAttempt]:
    """One package's attempts, with cut-off tests marked interrupted unless they crashed or timed out."""
    if not any(map(_is_unfinished, attempts)):
        return attempts
    texts = [*suite_output, *(attempt.message for attempt in attempts)]
    panic = next(filter(None, map(_panic_in, texts)), "")
    if not panic:
        return attempts
    running = cache(_running_at)
    settled = []
    for attempt in attempts:
        if _is_unfinished(attempt):
            # A package can crash more than once, if its tests are rerun or each has a process.
            crash = _panic_in(attempt.message) or panic
            attempt = _settled(attempt, crash, running(crash))
        settled.append(attempt)
    return settled


def _panic_in(text: str) -> str:
    found = _PANIC.search(text)
    return text[found.start() :] if found else ""


def _running_at(panic: str) -> set[str]:
    return {name for test in listed_as_running(panic) for name in (test, *parents_of(test))}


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
