from argparse import ArgumentParser
from importlib import import_module
from typing import Any

import waitress
from django.conf import settings
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application

from ingest.formats.limits import MAX_UPLOAD_BYTES
from triage.accounts.first_admin import setup_path
from triage.management.base import DatabaseCommand


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


class Command(DatabaseCommand):
    help = "Migrates, then runs the web server alone. Example: web --host 0.0.0.0"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on (%(default)s)")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        try:
            server = waitress.create_server(
                get_wsgi_application(),
                listen=f"{bracketed(host)}:{port}",
                threads=8,
                max_request_body_size=MAX_UPLOAD_BYTES,
                ident="",
                clear_untrusted_proxy_headers=False,  # `trust_proxies` decides, and also knows networks
            )
        except (OSError, ValueError) as error:
            raise CommandError(f"Cannot listen on {host}:{port} ({error}). Try another --port.") from error
        import_module(settings.ROOT_URLCONF)  # now, so that the first visitor does not wait for it
        self.stdout.write(f"Flake Triage is at {settings.TRIAGE_URL}/")
        if path := setup_path():
            self.stdout.write(f"Set up the first admin with this one-time link: {settings.TRIAGE_URL}{path}")
        self.stdout.flush()
        server.run()
