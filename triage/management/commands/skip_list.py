from argparse import ArgumentParser
from typing import Any

from triage.inbox.skipping import SKIPPED_VERDICTS, go_skip_pattern, names_of, namesakes, series_to_skip
from triage.lib.errors import BadInput
from triage.management.base import DatabaseCommand
from triage.models import Project, Variant
from triage.models.projects import checked_name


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
            "--format",
            choices=("names", "go"),
            default="names",
            help="a name a line, or a pattern for go test -skip (%(default)s)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        project, suite = Project.objects.named(options["project"]), options["suite"]
        if suite and not project.tests.filter(suite=suite).exists():
            raise BadInput(f"{project} has no suite named “{suite}”.")
        verdicts = [options["verdict"]] if options["verdict"] else SKIPPED_VERDICTS
        variant = _variant_named(project, options["variant"]) if options["variant"] else None
        series = series_to_skip(project, verdicts, variant, suite)
        names = names_of(series)
        for line in [go_skip_pattern(names)] if options["format"] == "go" else names:
            self.stdout.write(line)
        if not suite and (others := namesakes(project, series)):
            self.stderr.write(f"These names also skip {', '.join(others)}. Use --suite to keep them apart.")


def _variant_named(project: Project, name: str) -> Variant:
    if variant := project.variants.filter(name__iexact=checked_name(name, "variant")).first():
        return variant
    known = ", ".join(project.variants.values_list("name", flat=True)) or "none yet"
    raise BadInput(f"{project} has no variant named “{name}”. Variants: {known}.")
