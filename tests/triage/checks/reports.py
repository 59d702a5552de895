"""Short ways to write a pull request's report."""

from tests.histories import MESSAGES, attempts
from triage.checks import check_results
from triage.reported import ReportedAttempt, ReportedRun, Status

PANIC = "panic: runtime error: invalid memory address or nil pointer dereference"


def failing(test, message, suite="tpu", **fields):
    return ReportedAttempt(suite, test, Status.FAILED, 1.0, MESSAGES.get(message, message), **fields)


def report(**marks):
    """Each test has a mark of `tests.histories`, or the text of its failure."""
    return ReportedRun(
        [
            attempt
            for test, mark in marks.items()
            for attempt in (attempts(test, mark) if len(mark) == 1 else [failing(test, mark)])
        ]
    )


def rows(project, *parts, variant=""):
    return [each.as_row() for each in check_results(project, parts, variant).failures]


def only_row(project, variant="", **marks):
    [row] = rows(project, report(**marks), variant=variant)
    return row
