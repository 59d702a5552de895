"""Signs of life from workers and the scheduler.

They are files in the data folder, because on SQLite a long import would keep a row from being written.
"""

import socket
import time
from pathlib import Path

from django.conf import settings

PROCESSES = ("worker", "scheduler")
SECONDS_BETWEEN_BEATS = 5
SECONDS_UNTIL_DEAD = 60


def leave_heartbeat(process: str) -> None:
    _folder().mkdir(exist_ok=True)
    (_folder() / f"{process}@{socket.gethostname()}").touch()


def silence_of(process: str, host: str = "*") -> str | None:
    """Why the process counts as dead, or None if one is alive on `host`."""
    beats = [path.stat().st_mtime for path in _folder().glob(f"{process}@{host}")]
    if not beats:
        return "never seen"
    age = time.time() - max(beats)
    return f"last seen {age:.0f} s ago" if age > SECONDS_UNTIL_DEAD else None


def _folder() -> Path:
    return settings.TRIAGE_HOME / "heartbeats"
