from argparse import ArgumentParser
from typing import Any

from triage.figures.recent_rates import WINDOWS
from triage.figures.window import WINDOW_NIGHTS
from triage.inbox.skip_forms import SKIP_FORMS
from triage.inbox.skipping import SKIPPED_VERDICTS, parse_least_rate, skip_list, written_as
from triage.lib.wording import some_of
from triage.management.base import DatabaseCommand, current_project
from triage.models.naming import named_scope


class Command(DatabaseCommand):
    help = (
        "Prints the flaky and broken tests, for a run to skip. "
        'Example: go test ./... -skip "$(flake-triage skip_list --project google --format go)"'
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, help="the project's name")
        parser.add_argument("--variant", help="only those that fail in this variant")
        parser.add_argument("--suite", default="", help="only those of this suite")
        parser.add_argument("--verdict", choices=SKIPPED_VERDICTS, help="only one of the two")
        parser.add_argument(
            "--min-rate",
            default="0",
            metavar="RATE",
            help="only flaky tests that fail this often, such as 20%%",
        )
        parser.add_argument(
            "--nights",
            type=int,
            choices=WINDOWS,
            default=WINDOW_NIGHTS,
            help="how many the rate covers (%(default)s)",
        )
        parser.add_argument(
            "--format",
            choices=list(SKIP_FORMS),
            default="names",
            help="a name a line, a pattern for go test -skip, a file for pytest @FILE, "
            "or a script for gradle -I FILE (%(default)s)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        project, form = current_project(options["project"]), SKIP_FORMS[options["format"]]
        variant, suite = named_scope(project, options["variant"], options["suite"])
        least_rate = parse_least_rate(options["min_rate"])
        rows = skip_list(project, options["verdict"], variant, suite, least_rate, options["nights"])
        written = written_as(form, project, rows, one_suite=bool(suite))
        self.stdout.write(written.text, ending="")
        if written.also_skipped:
            advice = "" if form.names_the_suite else " Use --suite to keep them apart."
            self.stderr.write(f"These names also skip {', '.join(written.also_skipped)}.{advice}")
        if written.not_skipped:
            self.stderr.write(
                f"The {form.name} format cannot name {some_of(written.not_skipped)}, which will still run."
            )
