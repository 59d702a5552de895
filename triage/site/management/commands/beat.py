from typing import Any

from triage.management.base import DatabaseCommand
from triage.site.celery import app


class Command(DatabaseCommand):
    help = "Runs the scheduler, which wakes workers for whatever is due. Example: beat"

    def handle(self, *args: Any, **options: Any) -> None:
        # What is due is in the database, so the scheduler needs no file of its own.
        app.Beat(scheduler="celery.beat:Scheduler", loglevel="WARNING", quiet=True).run()
