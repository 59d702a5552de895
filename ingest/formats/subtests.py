"""Which Go parents failed only because a subtest did."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from triage.reported import Place, ReportedAttempt, Status
from triage.reported.spool import text_of
from triage.reported.subtests import parents_of

# Go prints t.Log and t.Error alike, so only the wording shows that a parent has an error of its own.
_OWN_ERROR = re.compile(
    r"(?:panic|fatal error|Error|Error Trace):"
    r"|\S+\.go:\d+: (?!\[(?:DEBUG|INFO|TRACE|WARN)|.*subtest)"
    r".*\b(?i:errors?|fail(?:ed|ure|s)?|(?:un)?expected|want(?:ed)?|timed out|unable|cannot|could not)\b"
)


def inherit_subtest_failures(attempts: Iterable[ReportedAttempt]) -> list[ReportedAttempt]:
    """One run's attempts. A parent with no error of its own gets its failed subtest's message."""
    marked = list(attempts)
    failed = [(index, attempt) for index, attempt in enumerate(marked) if attempt.status is Status.FAILED]
    below: dict[tuple[str, str, Place], list[int]] = defaultdict(list)
    for index, attempt in failed:
        for parent in parents_of(attempt.test):
            below[attempt.suite, parent, attempt.place].append(index)

    earlier_failures: Counter[tuple[str, str, Place]] = Counter()
    parents = [(index, each) for index, each in failed if (each.suite, each.test, each.place) in below]
    # Deepest first, so that a message travels up through every level.
    for index, attempt in sorted(parents, key=lambda pair: -pair[1].test.count("/")):
        key = attempt.suite, attempt.test, attempt.place
        subtests = [marked[subtest] for subtest in below[key]]
        if not attempt.inherited and not _has_own_error(attempt, subtests):
            message = _message_to_take(subtests, earlier_failures[key]) or attempt.message
            marked[index] = attempt._replace(message=message, inherited=True)
        earlier_failures[key] += 1
    return marked


def _has_own_error(parent: ReportedAttempt, subtests: list[ReportedAttempt]) -> bool:
    errors = {line for line in map(str.strip, text_of(parent.message).splitlines()) if _OWN_ERROR.match(line)}
    return any(all(error not in text_of(subtest.message) for subtest in subtests) for error in errors)


def _message_to_take(subtests: list[ReportedAttempt], retry: int) -> str:
    """The first failed subtest's message, from the same retry as the parent's if it has one."""
    origins = [subtest for subtest in subtests if subtest.message and not subtest.inherited]
    messages = [subtest.message for subtest in origins if subtest.test == origins[0].test]
    return messages[min(retry, len(messages) - 1)] if messages else ""
