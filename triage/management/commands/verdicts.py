from collections.abc import Iterable

from triage.api.listings import VERDICT_COLUMNS, series_of, verdict_rows
from triage.lib.tables import Row
from triage.management.base import ListingCommand
from triage.models import Project


class Command(ListingCommand):
    help = "Prints where each test stands in each variant. Example: verdicts --project google --format json"
    columns = VERDICT_COLUMNS

    def rows(self, project: Project) -> Iterable[Row]:
        return verdict_rows(series_of(project))
