"""Taking turns on SQLite, which has one writer, who may be a long import."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from django.db import OperationalError, connection

PATIENCE_MILLISECONDS = 200
LONG_WRITE_SECONDS, GAP_SECONDS = 1, 0.15
STEP_SECONDS = 0.3  # for each transaction of work that can be cut up

_locked_files: ContextVar[frozenset[Path]] = ContextVar("locked_files", default=frozenset())


@contextmanager
def file_lock(path: Path) -> Iterator[None]:
    """Waits for it, unless this thread has it. The system unlocks it if the process dies."""
    if path in _locked_files.get():
        yield
        return
    file = os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)  # it may be another user's
    token = _locked_files.set(_locked_files.get() | {path})
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
    finally:
        _locked_files.reset(token)
        os.close(file)


def can_give_way() -> bool:
    """Whether other writers could go between this one's transactions, and would need to."""
    return connection.vendor == "sqlite" and not connection.in_atomic_block


def give_way(idle_seconds: float = 0) -> None:
    """Waiting writers form no queue. They look ten times a second, and would miss a shorter gap."""
    if can_give_way():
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
