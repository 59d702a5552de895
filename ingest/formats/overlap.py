"""Drops results that a delivery reports in two formats, so that they do not count as retries."""

from collections import defaultdict
from collections.abc import Sequence

from triage.classify import classify
from triage.classify.categories import Category
from triage.reported import ReportedAttempt, ReportedRun, ReportedRunFailure, Status


def drop_overlap(formats: Sequence[Sequence[ReportedRun]]) -> int:
    """Removes from each format what an earlier one reports. Returns how many attempts were removed."""
    reported: dict[str, set[tuple[str, Status]]] = defaultdict(set)
    red_suites: set[str] = set()
    dropped, has_run_failure = 0, False
    formats = [parts for parts in formats if any(part.attempts or part.failures for part in parts)]
    if len(formats) < 2:
        return 0
    for parts in formats:
        for part in parts:
            kept = [attempt for attempt in part.attempts if not _repeats(attempt, reported)]
            dropped += len(part.attempts) - len(kept)
            part.attempts = kept
            part.failures = [
                failure
                for failure in part.failures
                if not any(_same_suite(failure.suite, suite) for suite in red_suites)
                or not (has_run_failure or _may_follow_from_tests(failure))
            ]
        for part in parts:
            has_run_failure |= bool(part.failures)
            red_suites.update(failure.suite for failure in part.failures)
            red_suites.update(attempt.suite for attempt in part.attempts if attempt.status is Status.FAILED)
            for attempt in part.attempts:
                reported[attempt.test].add((attempt.suite, attempt.status))
    return dropped


def _may_follow_from_tests(failure: ReportedRunFailure) -> bool:
    """A failed test explains a job's exit code, but not a compile error or a crash somewhere in the build."""
    return bool(failure.suite) or classify(failure.message).category not in (Category.BUILD, Category.CRASH)


def _repeats(attempt: ReportedAttempt, reported: dict[str, set[tuple[str, Status]]]) -> bool:
    # Formats disagree about tests that were cut off. Any other difference is a separate attempt.
    return any(
        _same_suite(attempt.suite, suite)
        and (status is attempt.status or Status.INTERRUPTED in (status, attempt.status))
        for suite, status in reported.get(attempt.test, ())
    )


def _same_suite(one: str, other: str) -> bool:
    """A Go package or a class may be written in full, in part or not at all."""
    shorter, longer = sorted((one, other), key=len)
    return not shorter or f"/{longer}".endswith((f"/{shorter}", f".{shorter}"))
