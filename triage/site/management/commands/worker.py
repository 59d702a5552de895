import os
import threading
import time
from argparse import ArgumentParser
from typing import Any

from billiard import active_children
from celery.signals import worker_process_init, worker_shutting_down
from celery.worker.state import reserved_requests
from django.db import connections

from triage.management.base import DatabaseCommand
from triage.site.broker import create_queue
from triage.site.celery import app
from triage.site.supervision import stop_with_supervisor
from triage.site.watchdog import Watchdog


@worker_process_init.connect
def leave_process_group(**_: Any) -> None:
    # A signal to the whole group would kill the pool under the worker, which stops it gently by itself.
    os.setpgrp()


@worker_shutting_down.connect
def exit_once_idle(exitcode: int, **_: Any) -> None:
    """Tasks in hand are finished. After them, Celery would sleep for about five seconds in its own loops."""

    def watch() -> None:
        while reserved_requests:
            time.sleep(0.05)
        for child in active_children():
            child.terminate()
        os._exit(exitcode)

    threading.Thread(target=watch, daemon=True).start()


class Command(DatabaseCommand):
    help = "Runs a Celery worker. Example: worker --concurrency 4"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--concurrency", type=int, default=2, help="tasks at once (%(default)s)")

    def handle(self, *args: Any, concurrency: int, **options: Any) -> None:
        stop_with_supervisor()
        create_queue()
        connections.close_all()  # forked children must not share one
        app.steps["consumer"].add(Watchdog)
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--concurrency={concurrency}", "--loglevel=WARNING", *alone])
