from argparse import ArgumentParser
from typing import Any

from triage.alerts import messages, transport
from triage.alerts.delivery import deliver, due_alerts
from triage.alerts.queueing import queue_news
from triage.data.reclassifying import upgrade_and_derive
from triage.lib.errors import BadInput, RemoteError
from triage.lib.wording import counted
from triage.management.base import DatabaseCommand
from triage.models import Project


class Command(DatabaseCommand):
    help = (
        "Sends the alerts that are due, without a worker. "
        "Example: send_alerts --project demo --to jsons://hooks.example.com/nightly"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", help="only this project's")
        parser.add_argument(
            "--to", metavar="URL", help="send the latest night's message to this Apprise URL now instead"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        projects = Project.objects.named_or_all(options["project"])
        for project in projects:
            upgrade_and_derive(project)
        if options["to"] is None:
            self._send_due(projects)
        else:
            self._send_to(list(filter(None, map(messages.latest_night, projects))), options["to"])

    def _send_due(self, projects: list[Project]) -> None:
        for project in projects:
            queue_news(project)
        tried: list[int] = []
        failed = 0
        while due := due_alerts().filter(destination__project__in=projects).exclude(pk__in=tried).first():
            tried.append(due.pk)
            if (alert := deliver(due.pk)) and alert.sent_at:
                self.stdout.write(f"Sent to {alert.destination}: {alert}")
            elif alert:
                failed += 1
                later = " It will be tried again." if alert.next_attempt_at else ""
                self.stderr.write(f"Not sent to {alert.destination}: {alert}. {alert.error}{later}")
        if not tried:
            self.stderr.write("No alert is due.")
        if failed:
            raise BadInput(f"{counted(failed, 'alert')} of {len(tried)} could not be sent.")

    def _send_to(self, nights: list[messages.Message], url: str) -> None:
        if not nights:
            raise BadInput("There is no night to tell of. Import some results, or run demo.")
        for message in nights:
            try:
                transport.send(url, message)
            except RemoteError as error:
                raise BadInput(f"The message was not sent. {error}") from error
            self.stdout.write(f"Sent: {message.title}")
