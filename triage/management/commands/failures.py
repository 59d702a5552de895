from collections.abc import Iterable

from triage.api.listings import failures_of
from triage.lib.tables import Row
from triage.management.base import ListingCommand
from triage.models import Project
from triage.tickets.failure_rows import FAILURE_COLUMNS, failure_rows


class Command(ListingCommand):
    help = "Prints every failure, classified. Example: failures --project google --format json"
    columns = FAILURE_COLUMNS

    def rows(self, project: Project) -> Iterable[Row]:
        return failure_rows(project, failures_of(project))
