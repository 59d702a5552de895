from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from triage.lib.tables import Row
from triage.management.base import ListingCommand
from triage.models import Project
from triage.search.facts import FactFilters
from triage.search.results import SEARCH_COLUMNS, Search


class Command(ListingCommand):
    help = (
        "Prints each signature with a failure whose text, test, suite or ticket matches. "
        'Example: search "no more capacity" --project google --zone us-central1-b'
    )
    columns = SEARCH_COLUMNS

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", metavar="TEXT", help="some words, part of a name, or a whole error")
        super().add_arguments(parser)
        parser.add_argument("--resource", default="", help="only this type, such as azurerm_public_ip")
        parser.add_argument("--zone", default="", help="only this zone or region")
        parser.add_argument("--error-code", default="", help="only this error code")

    def run_from_argv(self, argv: list[str]) -> None:
        """Text in the first place may begin with a dash, as in `search -refresh=false --project google`."""
        flags = self.create_parser(*argv[:2])._option_string_actions
        first = "".join(argv[2:3])
        if first.startswith("-") and first.partition("=")[0] not in flags:
            argv = [*argv[:2], f" {first}", *argv[3:]]
        super().run_from_argv(argv)

    def handle(self, *args: Any, **options: Any) -> None:
        self.text, self.filters = options["text"], FactFilters(*map(options.__getitem__, FactFilters._fields))
        super().handle(*args, **options)

    def rows(self, project: Project) -> Iterable[Row]:
        return [hit.listed() for hit in Search(project, self.text, self.filters).hits]
