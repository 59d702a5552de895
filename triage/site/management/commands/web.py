import os
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from django.db import connections

from triage.accounts.first_admin import setup_path
from triage.management.base import DatabaseCommand
from triage.site.server import Server, listen
from triage.site.supervision import stop_with_supervisor

EVERY_ADDRESS = ("0.0.0.0", "::", "*")


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def own_address(host: str, port: int) -> str:
    """What stands for TRIAGE_URL when that is not set."""
    return f"http://{'127.0.0.1' if host in EVERY_ADDRESS else bracketed(host)}:{port}"


def check_port(port: int) -> None:
    if not 0 < port < 2**16:
        raise CommandError("--port must be between 1 and 65535.")


class Command(DatabaseCommand):
    help = "Migrates, then runs the web server alone. Example: web --host 0.0.0.0"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on (%(default)s)")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        stop_with_supervisor()
        check_port(port)
        try:
            sockets = listen(host, port)
        except (OSError, ValueError) as error:
            raise CommandError(f"Cannot listen on {host}:{port} ({error}). Try another --port.") from error
        if not os.environ.get("TRIAGE_URL", "").strip():
            settings.TRIAGE_URL = own_address(host, port)
            settings.ALLOWED_HOSTS += [] if host in EVERY_ADDRESS else [bracketed(host)]
        site = get_wsgi_application()
        import_module(settings.ROOT_URLCONF)  # now, so that the processes share it and no visitor waits
        self.stdout.write(f"Flake Triage is at {settings.TRIAGE_URL}/")
        if path := setup_path():
            self.stdout.write(f"Set up the first admin with this one-time link: {settings.TRIAGE_URL}{path}")
        self.stdout.flush()
        connections.close_all()  # forked children must not share one
        Server(site, sockets, settings.WEB_CONCURRENCY).run()
