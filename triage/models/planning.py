"""Keeps a transaction short by working out beforehand what it will write."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import connection

from triage.lib.snapshot import snapshot
from triage.lib.sqlite_writers import LONG_WRITE_SECONDS
from triage.models.locks import turn_of
from triage.models.projects import Project

Plan = TypeVar("Plan")

TRIES = 3


@contextmanager
def locked_with_plan(project: Project, make_plan: Callable[[], Plan]) -> Iterator[Plan]:
    """Like `project.locked()`, and gives a plan that holds for the project as it is under the lock.

    `make_plan` only reads, and runs before the lock is taken. If another writer comes between, it runs
    again: under the lock if it is quick or has had its tries, so that a busy project still gets its turn.
    """
    if connection.in_atomic_block:  # the caller is holding up other writers already
        with project.locked():
            yield make_plan()
        return
    # Callers take turns, or twelve at once would make twelve plans, of which only one could be used.
    with turn_of(project.pk):
        for tries_left in reversed(range(TRIES)):
            began = time.monotonic()
            with snapshot():
                project.refresh_from_db()
                plan = make_plan()
            try_again = tries_left and time.monotonic() - began > LONG_WRITE_SECONDS
            with project.locked() as undisturbed:
                if undisturbed or not try_again:
                    yield plan if undisturbed else make_plan()
                    return
