import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from triage.lib.heartbeats import PROCESSES, silence_of
from triage.site.storage import trouble_with_storage


class Command(BaseCommand):
    help = "Fails unless this host's worker, or scheduler, is alive. Example: health worker"
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("process", choices=PROCESSES)

    def handle(self, *args: Any, process: str, **options: Any) -> None:
        if trouble := trouble_with_storage():
            raise CommandError(f"The {process} cannot work here. Its data folder: {trouble}.")
        if silence := silence_of(process, socket.gethostname()):
            raise CommandError(f"The {process} is not running here: {silence}.")
        self.stdout.write("ok")
