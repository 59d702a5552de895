from datetime import UTC, datetime
from typing import Any

from celery.beat import Scheduler

from triage.management.base import DatabaseCommand
from triage.site.broker import create_queue
from triage.site.celery import app
from triage.site.heartbeats import SECONDS_BETWEEN_BEATS, leave_heartbeat


class HeartbeatScheduler(Scheduler):
    """What is due is in the database, so unlike Celery's default it keeps no schedule file."""

    def setup_schedule(self) -> None:
        """Runs every task at the start, so that work left by a restart does not wait a whole interval."""
        super().setup_schedule()
        for name in self.app.conf.beat_schedule:
            self.schedule[name].last_run_at = datetime.fromtimestamp(0, UTC)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        leave_heartbeat("scheduler")
        return super().tick(*args, **kwargs)


class Command(DatabaseCommand):
    help = "Runs the scheduler, which wakes workers for whatever is due. Example: beat"

    def handle(self, *args: Any, **options: Any) -> None:
        create_queue()
        app.Beat(
            scheduler=HeartbeatScheduler, max_interval=SECONDS_BETWEEN_BEATS, loglevel="WARNING", quiet=True
        ).run()
