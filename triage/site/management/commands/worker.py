import os
from argparse import ArgumentParser
from typing import Any

from celery.bootsteps import StartStopStep
from celery.signals import worker_process_init
from django.db import connections

from triage.management.base import DatabaseCommand
from triage.site.celery import app
from triage.site.heartbeats import SECONDS_BETWEEN_BEATS, leave_heartbeat


@worker_process_init.connect
def leave_process_group(**_: Any) -> None:
    # A signal to the whole group would kill the pool under the worker, which stops it gently by itself.
    os.setpgrp()


class Heartbeat(StartStopStep):
    """Beats in the worker's main process, which runs no task, so that a busy worker does not look dead."""

    requires = ["celery.worker.consumer.tasks:Tasks"]
    timer = None

    def start(self, consumer: Any) -> None:
        leave_heartbeat("worker")
        self.timer = consumer.timer.call_repeatedly(SECONDS_BETWEEN_BEATS, leave_heartbeat, ("worker",))

    def stop(self, consumer: Any) -> None:
        if self.timer:
            self.timer.cancel()

    shutdown = stop


class Command(DatabaseCommand):
    help = "Runs a Celery worker. Example: worker --concurrency 4"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--concurrency", type=int, default=2, help="tasks at once (%(default)s)")

    def handle(self, *args: Any, concurrency: int, **options: Any) -> None:
        connections.close_all()  # forked children must not share one
        app.steps["consumer"].add(Heartbeat)
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--concurrency={concurrency}", "--loglevel=WARNING", *alone])
