from argparse import ArgumentParser
from typing import Any

from triage.data.rebuild import rebuild
from triage.management.base import DatabaseCommand
from triage.management.progress_bars import progress_bars
from triage.models import Project


class Command(DatabaseCommand):
    help = (
        "Derives categories, figures and verdicts again, keeping decisions. Example: rebuild --project google"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", help="the project's name (all of them)")

    def handle(self, *args: Any, **options: Any) -> None:
        for project in Project.objects.named_or_all(options["project"]):
            with progress_bars() as progress:
                rebuild(project, progress)
            self.stderr.write(f"Rebuilt {project}.")
