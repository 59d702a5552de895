"""What the commands share: a database that is ready, and the project that a flag names."""

import fcntl
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from triage.data.catching_up import for_a_command
from triage.data.reclassifying import upgrade_and_derive
from triage.derive.latest_night import projects_behind_the_clock
from triage.figures.run_changes import AttributeChange
from triage.lib.errors import BadInput
from triage.lib.tables import FORMATS, Row, write_rows
from triage.lib.wording import some_of
from triage.models import Project
from triage.models.text_index import ensure_index


class DatabaseCommand(BaseCommand):
    """Migrates first, so that any command can be the first one run. BadInput becomes its error message."""

    requires_system_checks: list[str] = []  # they import every page, which doubles the time to start

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.stderr.style_func = None  # progress goes there too, and is not an error
        try:
            migrate_if_needed()
            catch_up_with_the_clock()
            return super().execute(*args, **options)
        except BadInput as error:
            raise CommandError(str(error)) from error
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error


class ListingCommand(DatabaseCommand):
    """Prints one project's rows as a table, CSV or JSON."""

    columns: Sequence[str]

    def rows(self, project: Project) -> Iterable[Row]:
        raise NotImplementedError

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, help="the project's name")
        parser.add_argument("--format", choices=FORMATS, default="table", help="(%(default)s)")

    def handle(self, *args: Any, **options: Any) -> None:
        rows = self.rows(current_project(options["project"]))
        if options["format"] == "table":
            rows = map(_for_reading, rows)
        self.stdout.ending = ""
        write_rows(self.stdout, self.columns, rows, options["format"])


def _for_reading(row: Row) -> Row:
    """As JSON, a row's hundreds of tests would set the width of every line."""
    shown = dict(row)
    if "tests" in row:
        shown["tests"] = some_of([each["test"] for each in row["tests"]], 2) or None
    if "changed" in row:
        changes = [AttributeChange(**each) for each in row["changed"]]
        shown["changed"] = ", ".join("{} {} → {}".format(each.name, *each.shown) for each in changes) or None
    return shown


def current_project(name: str) -> Project:
    """With everything that is stored derived."""
    return for_a_command(Project.objects.named(name))


def migrate_if_needed() -> None:
    with (settings.TRIAGE_HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # commands may start together
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        else:
            ensure_index()  # `migrate` builds it last, and may have been killed before


def catch_up_with_the_clock() -> None:
    """A run that was dated in the future counts once its night begins, even with no worker."""
    for project in projects_behind_the_clock():
        upgrade_and_derive(project)
