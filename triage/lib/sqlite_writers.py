"""Taking turns on SQLite, which has one writer, who may be a long import."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import OperationalError, connection

PATIENCE_MILLISECONDS = 200
LONG_WRITE_SECONDS, GAP_SECONDS = 1, 0.15
STEP_SECONDS = 0.3  # for each transaction of work that can be cut up


def give_way(idle_seconds: float = 0) -> None:
    """Waiting writers form no queue. They look ten times a second, and would miss a shorter gap."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(max(GAP_SECONDS - idle_seconds, 0))


@contextmanager
def skipped_if_busy() -> Iterator[None]:
    """For a write that is not worth a wait."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
        try:
            with suppress(OperationalError):
                yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
