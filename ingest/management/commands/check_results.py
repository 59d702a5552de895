import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ingest.checks.files import check_files
from triage.checks.conclusions import COLUMNS, TABLE_COLUMNS
from triage.checks.markdown import as_markdown
from triage.lib.tables import FORMATS, write_rows
from triage.lib.wording import some_of
from triage.management.base import DatabaseCommand, current_project

HAS_NEW_FAILURES = 3


class Command(DatabaseCommand):
    help = (
        "Tells which of a pull request's failures are new, and stores nothing. Exits 0 if none is, 3 if one "
        "is, and 1 on an error. Example: check_results report.xml --project google --format markdown"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--project", required=True, help="the project's name")
        parser.add_argument("--variant", default="", help="the variant whose nightlies to compare with")
        parser.add_argument("--format", choices=(*FORMATS, "markdown"), default="table", help="(%(default)s)")

    def handle(self, *args: Any, **options: Any) -> None:
        project, form = current_project(options["project"]), options["format"]
        check = check_files(project, list(map(Path, options["paths"])), options["variant"])
        self.stdout.ending = ""
        if form == "markdown":
            self.stdout.write(as_markdown(check))
        else:
            rows = (each.as_row() for each in check.failures)
            write_rows(self.stdout, TABLE_COLUMNS if form == "table" else COLUMNS, rows, form)
        for warning in check.warnings:
            self.stderr.write(f"Warning: {warning}")
        self.stderr.write(f"{check.headline}. {check.summary}")
        if names := [series.test.name for series in check.broken_but_passing]:
            self.stderr.write(f"Broken in the nightlies, and passing here: {some_of(names, most=20)}.")
        if not check.passed:
            sys.exit(HAS_NEW_FAILURES)
