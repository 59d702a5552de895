from argparse import ArgumentParser
from typing import Any

from triage.lib.errors import BadInput
from triage.management.base import DatabaseCommand
from triage.models import Project
from triage.tickets.discovery import discover, pending
from triage.tickets.filing import due_filings, send_filing
from triage.tickets.sync import sync_tracker


class Command(DatabaseCommand):
    help = (
        "Reads tickets from their trackers now, without a worker, and files those that are waiting. "
        "Example: sync_tickets --project google"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", help="the project's name (all of them)")

    def handle(self, *args: Any, **options: Any) -> None:
        problems = []
        for project in Project.objects.named_or_all(options["project"]):
            trackers = project.trackers.all()
            if not trackers:
                discover(project)
            for tracker in trackers:
                if not sync_tracker(tracker):
                    problems.append(f"{tracker}: it is being synced, or its rate limit has not passed.")
                elif tracker.error:
                    problems.append(f"{tracker}: {tracker.error}")
            for filing in due_filings().filter(tracker__project=project):
                send_filing(filing.pk)
            linked, suggested = project.tickets.linked().count(), pending(project).count()
            self.stdout.write(f"{project}: {linked} linked, {suggested} suggested")
        if problems:
            raise BadInput("\n".join(problems))
