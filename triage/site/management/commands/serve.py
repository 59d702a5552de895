import os
import shlex
import signal
import socket
import sys
from typing import Any

from django.core.management.base import CommandError
from honcho.manager import Manager
from honcho.printer import Printer

from triage.site.management.commands import web
from triage.site.supervision import supervising

ADDRESS_HINT = (
    "Other machines can reach this site, but its links will say 127.0.0.1. Set TRIAGE_URL to the address "
    "that people open, such as http://{name}:{port}. It then answers only to that name and ALLOWED_HOSTS."
)


class Command(web.Command):
    help = "Migrates, then runs the web server, a worker and the scheduler. Example: serve --port 8080"

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        web.check_port(port)
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        environment = {**os.environ, "PYTHONUNBUFFERED": "1"}
        if not environment.get("TRIAGE_URL"):
            environment["TRIAGE_URL"] = web.own_address(host, port)
            if host in web.EVERY_ADDRESS:
                environment["ALLOWED_HOSTS"] = environment.get("ALLOWED_HOSTS") or "*"
                self.stderr.write(ADDRESS_HINT.format(name=socket.gethostname(), port=port))

        manager = Manager(Printer(sys.stdout, width=6, colour=sys.stdout.isatty()))
        # Closing the terminal must stop the children too.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
        with supervising() as variables:
            for name, *arguments in (["web", "--host", host, "--port", str(port)], ["worker"], ["beat"]):
                command = shlex.join(["exec", sys.executable, "-m", "triage.site", name, *arguments])
                manager.add_process(name, command, env=environment | variables)
            manager.loop()
        if manager.returncode not in (128 + signal.SIGINT, 128 + signal.SIGTERM):
            raise CommandError("The web server, the worker or the scheduler stopped; its reason is above.")
