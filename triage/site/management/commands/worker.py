import os
from argparse import ArgumentParser
from typing import Any

from celery.signals import worker_process_init
from django.db import connections

from triage.management.base import DatabaseCommand
from triage.site.celery import app


@worker_process_init.connect
def leave_process_group(**_: Any) -> None:
    # A signal to the whole group would kill the pool under the worker, which stops it gently by itself.
    os.setpgrp()


class Command(DatabaseCommand):
    help = "Runs a Celery worker. Example: worker --concurrency 4"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--concurrency", type=int, default=2, help="tasks at once (%(default)s)")

    def handle(self, *args: Any, concurrency: int, **options: Any) -> None:
        connections.close_all()  # forked children must not share one
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--concurrency={concurrency}", "--loglevel=WARNING", *alone])
