from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from ingest.uploads.importing import import_files, parse_start
from ingest.uploads.summary import page_of, summarise
from triage.management.base import DatabaseCommand
from triage.management.progress_bars import progress_bars
from triage.reported.attributes import parse_attributes


class Command(DatabaseCommand):
    help = (
        "Imports result files, folders and archives. Together they are one run, unless their format names "
        "its runs. Example: import_results reports/ --project google --variant Beta --run 412"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--project", required=True, help="the project's name; a new one is created")
        parser.add_argument("--variant", default="", help="such as GA or Beta (default)")
        parser.add_argument("--run", default="", metavar="ID", help="joins shards and re-runs into one run")
        parser.add_argument(
            "--started-at", default="", metavar="ISO", help="the run's start (from the files)"
        )
        parser.add_argument(
            "--attribute",
            action="append",
            default=[],
            metavar="K=V",
            help="such as region=eu-west-1; repeatable",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        with progress_bars() as progress:
            project, receipt = import_files(
                list(map(Path, options["paths"])),
                options["project"],
                variant=options["variant"],
                run_id=options["run"],
                started_at=parse_start(options["started_at"]),
                attributes=parse_attributes(options["attribute"]),
                progress=progress,
            )
        for warning in receipt.warnings:
            self.stderr.write(f"Warning: {warning}")
        self.stderr.write(summarise(project, receipt))
        self.stderr.write(f"See {settings.TRIAGE_URL}{page_of(project, receipt.runs).address}")
