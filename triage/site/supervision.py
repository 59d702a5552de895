"""Stops the web server, the worker and the scheduler with the `serve` that started them, however it ends."""

import fcntl
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

_VARIABLE = "TRIAGE_SERVE_LOCK"


@contextmanager
def supervising() -> Iterator[dict[str, str]]:
    """Holds a lock, which the system frees however this process ends. Yields the children's variables."""
    with NamedTemporaryFile(prefix="flake-triage-serve-") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)  # unlike `flock`, forked helpers do not inherit it
        yield {_VARIABLE: lock.name}


def stop_with_supervisor() -> None:
    def watch(path: Path) -> None:
        try:
            with path.open() as lock:
                fcntl.lockf(lock, fcntl.LOCK_SH)
            path.unlink()
        except FileNotFoundError:
            pass  # another child was first
        os.kill(os.getpid(), signal.SIGTERM)

    if name := os.environ.get(_VARIABLE):
        threading.Thread(target=watch, args=[Path(name)], daemon=True).start()
