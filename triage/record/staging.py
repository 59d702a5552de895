"""Stores a large history on SQLite in short transactions, so that other writers get their turns between.

Its rows stay hidden until the last one, and are discarded if that never comes.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache

from django.db import DatabaseError, connection, transaction

from triage.lib.sqlite_writers import can_give_way, give_way
from triage.models import Project, StagedRows
from triage.models.bulk import in_batches
from triage.models.staged import TABLES
from triage.record.catalogue import TestName, is_masked
from triage.record.identity import IncomingRun
from triage.reported import NOWHERE
from triage.reported.spool import size_of

# Work is measured in results. A step takes about a third of a second.
RESULTS_IN_A_STEP = 50_000
RESULTS_LIKE_A_RUN, RESULTS_LIKE_A_TEST, CHARACTERS_LIKE_A_RESULT = 20, 8, 50


class Overtaken(Exception):
    """Another writer came between two steps."""


def split_into_steps(
    project: Project, arrivals: list[IncomingRun]
) -> tuple[list[list[IncomingRun]], list[IncomingRun]]:
    """The runs to store ahead, step by step, and those for the last transaction. A run is never split."""
    # Files that name no run may turn out to be copies of any other.
    if not can_give_way() or len(arrivals) == 1 or not all(each.names_itself for each in arrivals):
        return [], arrivals
    stored = {
        ci_id
        for ids in in_batches({arrival.ci_id for arrival in arrivals})
        for ci_id in project.runs.filter(ci_id__in=ids).values_list("ci_id", flat=True)
    }
    ahead: list[IncomingRun] = []
    last: list[IncomingRun] = []
    has_secret = cache(is_masked)
    for arrival in arrivals:
        (ahead if arrival.ci_id not in stored and _only_adds_rows(arrival, has_secret) else last).append(
            arrival
        )
    steps = list(_steps(ahead))
    return (steps, last) if len(steps) > 1 else ([], arrivals)


def _only_adds_rows(arrival: IncomingRun, has_secret: Callable[[TestName], bool]) -> bool:
    """Other runs may change a scraped build, a namesake or a masked test, and no change can be hidden."""
    return not arrival.first("build_key") and not any(
        attempt.place != NOWHERE or has_secret(attempt[:2])
        for part in arrival.parts.values()
        for attempt in part.attempts
    )


def _steps(arrivals: Sequence[IncomingRun]) -> Iterator[list[IncomingRun]]:
    step: list[IncomingRun] = []
    work, tests, texts = 0, set[TestName](), set[str]()
    for arrival in arrivals:
        attempts = [attempt for part in arrival.parts.values() for attempt in part.attempts]
        new_tests = {attempt[:2] for attempt in attempts} - tests
        new_texts = {attempt.message for attempt in attempts} - texts
        tests |= new_tests
        texts |= new_texts
        step.append(arrival)
        work += len(attempts) + RESULTS_LIKE_A_RUN + RESULTS_LIKE_A_TEST * len(new_tests)
        work += sum(map(size_of, new_texts)) // CHARACTERS_LIKE_A_RESULT
        if work >= RESULTS_IN_A_STEP:
            yield step
            step, work = [], 0
    if step:
        yield step


class Staging:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._hidden: list[StagedRows] = []
        self._committed_at = 0.0

    @contextmanager
    def step(self, last: bool = False) -> Iterator[None]:
        """Like `project.locked()`. It sees the rows of earlier steps, and so does everyone after the last."""
        with self._resumed() if self._hidden else self._project.locked():
            before = {} if last else _last_ids()
            yield
            if not last:
                for table, last_id in _last_ids().items():
                    if last_id > before[table]:
                        self._hide(table, before[table] + 1, last_id)
                StagedRows.objects.bulk_create(self._hidden)
        self._committed_at = time.monotonic()

    @contextmanager
    def _resumed(self) -> Iterator[None]:
        give_way(idle_seconds=time.monotonic() - self._committed_at)
        with transaction.atomic():
            stored = self._project.staged_rows.all()
            if {(rows.pk, rows.first_id) for rows in stored} != {
                (rows.pk, rows.first_id) for rows in self._hidden
            }:
                raise Overtaken
            stored.delete()
            self._project.lock()
            yield

    def _hide(self, table: str, first_id: int, last_id: int) -> None:
        for rows in self._hidden:
            if (rows.table, rows.last_id + 1) == (table, first_id):
                rows.last_id = last_id
                return
        self._hidden.append(
            StagedRows(project=self._project, table=table, first_id=first_id, last_id=last_id)
        )


@contextmanager
def reserved_for_steps(project: Project) -> Iterator[None]:
    """Goes around all the steps, and discards them if the last does not come."""
    with project.reserved():
        try:
            yield
        finally:
            with suppress(DatabaseError):  # the disk may be full, and then the next writer does it
                project.staged_rows.discard()


def _last_ids() -> dict[str, int]:
    with connection.cursor() as cursor:
        counters = dict(cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
    return {table: counters.get(table, 0) for table in TABLES}
