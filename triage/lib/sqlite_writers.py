"""Taking turns on SQLite, which has one writer, who may be a long import."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import OperationalError, connection

PATIENCE_MILLISECONDS = 200
LONG_WRITE_SECONDS, GAP_SECONDS = 1, 0.25


def give_way_after(seconds_of_writing: float) -> None:
    """Waiting writers form no queue. They look ten times a second, and would miss a shorter gap."""
    if (
        seconds_of_writing > LONG_WRITE_SECONDS
        and connection.vendor == "sqlite"
        and not connection.in_atomic_block
    ):
        time.sleep(GAP_SECONDS)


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
