from argparse import ArgumentParser
from typing import Any

from triage.data.export import history_csv
from triage.management.base import DatabaseCommand
from triage.models import Project


class Command(DatabaseCommand):
    help = (
        "Prints a project's results as history CSV. Example: export_history --project provider > history.csv"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, help="the project's name")

    def handle(self, *args: Any, project: str, **options: Any) -> None:
        for line in history_csv(Project.objects.named(project)):
            self.stdout.write(line)
