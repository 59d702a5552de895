from collections.abc import Iterable

from triage.figures.rate_table import RATE_COLUMNS, months_of, rate_rows
from triage.lib.tables import Row
from triage.management.base import ListingCommand
from triage.models import Project


class Command(ListingCommand):
    help = "Prints a row per test, variant and month. Example: rates --project google --format csv"
    columns = RATE_COLUMNS

    def rows(self, project: Project) -> Iterable[Row]:
        return rate_rows(months_of(project))
