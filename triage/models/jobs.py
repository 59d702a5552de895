"""Work that is kept as a row, so that it is not lost with a message or a worker.

A worker takes a short lease on the row and renews it while it works. If the worker dies, the lease runs out
and the scheduler hands the row to another. The lease is one column, which holds the time at which it ends:
`next_attempt_at` on a `Job`, and `leased_until` on any other model. Whoever else writes that column ends it.
"""

import fcntl
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Generic, Self, TypeVar

from django.conf import settings
from django.db import DatabaseError, connection, models
from django.utils import timezone

LONGEST_WAIT_AFTER_CRASH = timedelta(minutes=20)

Leased = TypeVar("Leased", bound=models.Model)

logger = logging.getLogger(__name__)


class JobQuerySet(models.QuerySet[Leased]):
    def due(self) -> Self:
        return self.filter(next_attempt_at__lte=timezone.now())

    def claim(self, pk: int, lease: timedelta) -> Leased | None:
        """A lease of a fixed length, for released programs. Our own code uses `leased`."""
        taken = claim(self, pk)
        return taken.row if taken and taken.update(next_attempt_at=timezone.now() + lease) else None


class Job(models.Model):
    # Null once there is nothing left to try.
    next_attempt_at = models.DateTimeField(null=True, default=timezone.now, db_index=True, editable=False)
    attempts = models.PositiveIntegerField(default=0, editable=False)

    objects = JobQuerySet.as_manager()

    class Meta:
        abstract = True


def backoff(attempts: int, first: timedelta, longest: timedelta = timedelta(hours=1)) -> timedelta:
    """How long to wait after this many failed attempts: `first`, then twice as long each time."""
    return min(first * (1 << min(max(attempts - 1, 0), 20)), longest)


class Lease(Generic[Leased]):
    def __init__(self, row: Leased) -> None:
        self.row, self._column = row, _lease_column(type(row))
        self._ends_at = getattr(row, self._column)
        self._writing, self._stop_renewing = threading.RLock(), threading.Event()

    def update(self, **changes: Any) -> bool:
        """Saves the changes, or returns False if the lease is no longer ours.

        Setting the lease's own column stops the renewals. Call this outside transactions: it waits for any
        renewal under way, which would in turn be waiting for the transaction.
        """
        with self._writing:
            if self._column in changes:
                self._stop_renewing.set()
            for name, value in changes.items():
                setattr(self.row, name, value)
            return self._write(changes)

    def renew(self) -> bool:
        """False if the lease is no longer ours. Ask just before a step that must not be repeated."""
        with self._writing:
            ends_at = self._ends_at if self._stop_renewing.is_set() else timezone.now() + settings.LEASE
            return self._write({self._column: ends_at})

    def _write(self, changes: dict[str, Any]) -> bool:
        ours = type(self.row)._default_manager.filter(pk=self.row.pk, **{self._column: self._ends_at})
        if written := bool(ours.update(**changes)):
            self._ends_at = changes.get(self._column, self._ends_at)
        return written

    def _keep_renewing(self) -> None:
        while not self._stop_renewing.wait(settings.LEASE.total_seconds() / 3):
            try:
                self.renew()
            except DatabaseError as error:
                logger.warning("A lease was not renewed, so another worker may take over: %s", error)
            finally:
                connection.close()

    def _release(self) -> None:
        if not isinstance(self.row, Job):
            self.update(leased_until=timezone.now())
        elif not self._stop_renewing.is_set():  # the work crashed before it could set a next attempt
            wait = backoff(self.row.attempts, settings.LEASE, LONGEST_WAIT_AFTER_CRASH)
            self.update(next_attempt_at=timezone.now() + wait)


def claim(rows: models.QuerySet[Leased], pk: int, **changes: Any) -> Lease[Leased] | None:
    """Takes the row and saves `changes`, if it is among `rows` and free. Nothing renews this lease.

    `rows` must filter by subqueries, not joins: when two workers race, PostgreSQL rechecks only the
    conditions on the row itself.
    """
    column, now = _lease_column(rows.model), timezone.now()
    if issubclass(rows.model, Job):
        changes["attempts"] = models.F("attempts") + 1  # counted first, as the work may kill the worker
    ours = {column: now + settings.LEASE}
    if not rows.filter(pk=pk, **{f"{column}__lte": now}).update(**ours, **changes):
        return None
    row = rows.model._default_manager.filter(pk=pk, **ours).first()
    return Lease(row) if row else None


@contextmanager
def leased(rows: models.QuerySet[Leased], pk: int, **changes: Any) -> Iterator[Lease[Leased] | None]:
    """Claims the row, renews its lease while the block runs, and then releases it."""
    with _sqlite_lock(f"{rows.model._meta.db_table}-{pk}") as locked:
        if not (locked and (lease := claim(rows, pk, **changes))):
            yield None
            return
        # A claim made inside a transaction needs no renewal: the row stays locked until that ends.
        if not connection.in_atomic_block:
            threading.Thread(target=lease._keep_renewing, daemon=True).start()
        try:
            yield lease
        finally:
            lease._release()


def _lease_column(model: type[models.Model]) -> str:
    return "next_attempt_at" if issubclass(model, Job) else "leased_until"


@contextmanager
def _sqlite_lock(name: str) -> Iterator[bool]:
    """False if a living worker has the row, even though its lease may have run out.

    SQLite has one writer at a time, so any long transaction holds up renewals. Its workers share a machine,
    so they also lock a file, which the system unlocks when its holder dies.
    """
    if connection.vendor != "sqlite":
        yield True
        return
    path = settings.TRIAGE_HOME / f"{name}.lock"
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            locked = os.path.samestat(os.fstat(file.fileno()), path.stat())
        except (BlockingIOError, FileNotFoundError):  # it is held, or its last holder has just deleted it
            locked = False
        try:
            yield locked
        finally:
            if locked:
                path.unlink(missing_ok=True)
