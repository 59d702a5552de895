from datetime import UTC, datetime
from typing import Any

from celery.beat import Scheduler

from triage.lib.heartbeats import SECONDS_BETWEEN_BEATS, leave_heartbeat
from triage.management.base import DatabaseCommand
from triage.site.broker import create_queue
from triage.site.celery import app
from triage.site.supervision import stop_with_supervisor


class HeartbeatScheduler(Scheduler):
    """What is due is in the database, so unlike Celery's default it keeps no schedule file."""

    def setup_schedule(self) -> None:
        """Runs every task at the start, so that work left by a restart does not wait a whole interval."""
        super().setup_schedule()
        for name in self.app.conf.beat_schedule:
            self.schedule[name].last_run_at = datetime.fromtimestamp(0, UTC)

    def apply_async(self, *args: Any, **kwargs: Any) -> Any:
        """A scheduler that cannot queue its tasks is as good as dead."""
        queued = super().apply_async(*args, **kwargs)
        leave_heartbeat("scheduler")
        return queued


class Command(DatabaseCommand):
    help = "Runs the scheduler, which wakes workers for whatever is due. Example: beat"

    def handle(self, *args: Any, **options: Any) -> None:
        stop_with_supervisor()
        create_queue()
        app.Beat(
            scheduler=HeartbeatScheduler, max_interval=SECONDS_BETWEEN_BEATS, loglevel="WARNING", quiet=True
        ).run()
