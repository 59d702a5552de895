"""Short ways to store several suites and to read the inbox."""

from datetime import timedelta

from tests.histories import FIRST_NIGHT, store_history
from triage.inbox.overview import read_inbox


def night(index):
    return FIRST_NIGHT + timedelta(index)


def many(count, marks, prefix="TestAcc"):
    return {f"{prefix}{number}": marks for number in range(count)}


def store_suites(project, marks_by_suite, **options):
    for suite, marks in marks_by_suite.items():
        store_history(project, marks, suite=suite, **options)


def rows(project):
    return read_inbox(project).rows


def groups(project):
    return [(row.placement.group, row.signature.category) for row in rows(project)]


def only_row(project):
    (row,) = rows(project)
    return row
