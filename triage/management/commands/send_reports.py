from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils import timezone

from triage.figures.weeks import last_seven_days
from triage.lib.errors import BadInput
from triage.lib.wording import counted
from triage.management.base import DatabaseCommand
from triage.models import Project
from triage.reports.backend import mail_folder
from triage.reports.delivery import deliver, send_now
from triage.reports.models import Mail, Subscription
from triage.reports.queueing import queue_due

LONGEST_ADDRESS = 254


class Command(DatabaseCommand):
    help = (
        "Sends the weekly reports that are due, without a worker. "
        "Example: send_reports --project demo --to team@example.com"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", help="only this project's")
        parser.add_argument(
            "--to", metavar="ADDRESS", help="send the last seven days' report there now instead"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        projects, address = Project.objects.named_or_all(options["project"]), options["to"]
        tried = failed = 0
        for mail in _send_due(projects) if address is None else _send_to(projects, address.strip()):
            tried += 1
            failed += mail.state in (Mail.State.WAITING, Mail.State.FAILED)
            self._tell(mail)
        if not tried:
            self.stderr.write("No report is due.")
        elif folder := mail_folder():
            self.stderr.write(f"EMAIL_URL is not set, so mail is written as .eml files in {folder}.")
        if failed:
            raise BadInput(f"{counted(failed, 'report')} of {tried} could not be sent.")

    def _tell(self, mail: Mail) -> None:
        if mail.sent_at:
            done = "Sent to" if mail.state == Mail.State.SENT else "Written for"
            self.stdout.write(f"{done} {mail.address}: {mail.report}")
        else:
            later = " It will be tried again." if mail.next_attempt_at else ""
            self.stderr.write(f"Not sent: {mail}. {mail.error.rstrip('.')}.{later}")


def _send_due(projects: list[Project]) -> Iterator[Mail]:
    queue_due(Subscription.objects.filter(project__in=projects))
    due = Mail.objects.due().filter(project__in=projects).order_by("pk")
    return filter(None, map(deliver, list(due.values_list("pk", flat=True))))


def _send_to(projects: list[Project], address: str) -> Iterator[Mail]:
    try:
        validate_email(address if len(address) <= LONGEST_ADDRESS else "")
    except ValidationError as error:
        raise BadInput(
            f"--to needs one e-mail address, such as team@example.com, not {address!r}."
        ) from error
    if not projects:
        raise BadInput("There is no project to report on. Import some results, or run demo.")
    return (send_now(project, address, last_seven_days(project, timezone.now())) for project in projects)
