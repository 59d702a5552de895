"""Proves that a worker can still run a task, and restarts one that cannot.

A child that is killed while it waits for work keeps the lock on the pool's pipe, so no other can read it.
"""

import logging
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

from billiard import active_children
from celery.bootsteps import StartStopStep
from celery.worker.state import active_requests

from triage.lib.heartbeats import SECONDS_BETWEEN_BEATS, leave_heartbeat

logger = logging.getLogger(__name__)

# Counted and not timed, so that a machine that was paused does not restart its worker.
MOST_UNANSWERED = 4


class Watchdog(StartStopStep):
    """Runs in the worker's main process, for as long as that is connected to the broker."""

    requires = ["celery.worker.consumer.tasks:Tasks"]
    timer = None
    unanswered = 0

    def start(self, consumer: Any) -> None:
        self.timer = consumer.timer.call_repeatedly(SECONDS_BETWEEN_BEATS, self.check, (consumer.pool,))
        self.unanswered = 0
        # Through the timer: on Redis, the pool takes no work until the event loop runs.
        consumer.timer.call_after(0, self.check, (consumer.pool,))

    def stop(self, consumer: Any) -> None:
        if self.timer:
            self.timer.cancel()

    shutdown = stop

    def check(self, pool: Any) -> None:
        if len(active_requests) >= pool.num_processes:
            self.proved()  # every child has begun a task, and the time limit ends one that hangs
        elif self.unanswered < MOST_UNANSWERED:
            self.unanswered += 1
            pool.on_apply(os.getpid, callback=self.proved, waitforslot=False)
        else:
            _restart()

    def proved(self, *_: Any) -> None:
        self.unanswered = 0
        leave_heartbeat("worker")


def _restart() -> NoReturn:
    """It keeps its process id, so it needs no supervisor. Jobs in hand resume when their leases run out."""
    logger.error("The worker no longer starts its tasks, so it is restarting.")
    for child in active_children():
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(child.pid, signal.SIGKILL)
            os.waitpid(child.pid, 0)
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
