from argparse import ArgumentParser
from typing import Any

from triage.lib.errors import BadInput
from triage.management.base import DatabaseCommand, current_project
from triage.models.naming import named_signature, named_test
from triage.tickets.linking import link_ticket, unlink_ticket
from triage.tickets.references import EXAMPLES


class Command(DatabaseCommand):
    help = (
        "Links a ticket to a signature, a test, or a signature within a test. "
        "Example: link_ticket b/261834151 --project google --test TestAccTPUNode_tpuNodeFullExample"
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("reference", metavar="REF", help=EXAMPLES)
        parser.add_argument("--project", required=True, help="the project's name")
        parser.add_argument("--signature", help="as the failures command prints it")
        parser.add_argument("--test", metavar="NAME", help="the test's name")
        parser.add_argument("--suite", help="the test's suite, if several have a test of that name")
        parser.add_argument("--undo", action="store_true", help="remove that link instead")

    def handle(self, *args: Any, **options: Any) -> None:
        project = current_project(options["project"])
        if not (options["signature"] or options["test"]):
            raise BadInput("Say what the ticket covers, with --signature, --test or both.")
        signature = None if options["signature"] is None else named_signature(project, options["signature"])
        test = None if options["test"] is None else named_test(project, options["test"], options["suite"])
        if options["undo"]:
            link = unlink_ticket(project, options["reference"], signature=signature, test=test)
            self.stdout.write(f"Unlinked {link.ticket} from {link.target}.")
        else:
            link = link_ticket(project, options["reference"], signature=signature, test=test)
            self.stdout.write(f"Linked {link.ticket} to {link.target}.")
