from argparse import ArgumentParser
from typing import Any

from ingest.models import Source
from ingest.sources.foreground import Scraped, scrape
from triage.data.reclassifying import upgrade_and_derive
from triage.lib.errors import BadInput
from triage.lib.wording import counted
from triage.management.base import DatabaseCommand
from triage.management.progress_bars import progress_bars
from triage.models import Project

SHOWN = 10


class Command(DatabaseCommand):
    help = "Scrapes every source now, without a worker. Example: scrape --project provider"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", help="only this project's sources")

    def handle(self, *args: Any, **options: Any) -> None:
        projects = Project.objects.named_or_all(options["project"])
        if not Source.objects.filter(project__in=projects).exists():
            self.stderr.write("There is nothing to scrape. add_source connects a CI server.")
        errors = []
        for project in projects:
            for source in project.sources.all():
                if source.paused:
                    self.stderr.write(f"{source}: paused")
                    continue
                with progress_bars() as progress:
                    scraped = scrape(source, progress)
                self._report(source, scraped)
                errors += [f"{source}: {error}" for error in _first_few(scraped.errors)]
            with progress_bars() as progress:
                upgrade_and_derive(project, progress)
        if errors:
            raise BadInput(
                "\n".join(["Not everything was scraped. The next scrape tries it again.", *errors])
            )

    def _report(self, source: Source, scraped: Scraped) -> None:
        running = f", {scraped.running} still running" if scraped.running else ""
        self.stderr.write(
            f"{source}: loaded {counted(scraped.builds, 'build')} "
            f"with {counted(scraped.results, 'result')}{running}"
        )
        for warning in _first_few(scraped.warnings):
            self.stderr.write(f"Warning: {warning}")


def _first_few(lines: list[str]) -> list[str]:
    return lines if len(lines) <= SHOWN else [*lines[:SHOWN], f"and {len(lines) - SHOWN:,} more"]
