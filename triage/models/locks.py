"""Knows which projects' locks the present transaction holds. `Project.locked` takes one.

Work that spans several transactions takes the project's turn too.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from django.conf import settings
from django.db import connection, transaction

_turns: ContextVar[frozenset[int]] = ContextVar("turns", default=frozenset())


class LockNotHeld(RuntimeError):
    """A mistake in the calling code, never in a user's input."""


@dataclass
class _Held:
    """Kept as an on-commit hook that does nothing, because Django drops hooks on commit and on rollback."""

    project_id: int

    def __call__(self) -> None:
        pass


def note_lock(project_id: int) -> None:
    transaction.on_commit(_Held(project_id))


def holds_lock(project_id: int) -> bool:
    """Whether it was taken in an atomic block that is still open."""
    held, open_blocks = _Held(project_id), set(connection.savepoint_ids)
    return any(hook == held and blocks <= open_blocks for blocks, hook, *_ in connection.run_on_commit[::-1])


def require_lock(project_id: int) -> None:
    if not holds_lock(project_id):
        raise LockNotHeld(f"This must run inside `with project.locked():` for project {project_id}.")


@contextmanager
def turn_of(project_id: int) -> Iterator[None]:
    """Locks a file, which the system unlocks if this process dies.

    Never wait for it inside a transaction, because its holder may be waiting for the database.
    """
    with (settings.TRIAGE_HOME / f"project-{project_id}.turn").open("a") as file:
        if project_id not in _turns.get():
            fcntl.flock(file, fcntl.LOCK_EX)
        token = _turns.set(_turns.get() | {project_id})
        try:
            yield
        finally:
            _turns.reset(token)
