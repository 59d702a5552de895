"""Knows which projects' locks the present transaction holds. `Project.locked` takes one."""

from dataclasses import dataclass

from django.db import connection, transaction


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
