from collections.abc import Iterable

from triage.inbox.listing import INBOX_COLUMNS, listed
from triage.inbox.overview import read_inbox
from triage.lib.tables import Row
from triage.management.base import ListingCommand
from triage.models import Project


class Command(ListingCommand):
    help = "Prints every row of the inbox, in order. Example: inbox --project google --format json"
    columns = INBOX_COLUMNS

    def rows(self, project: Project) -> Iterable[Row]:
        inbox = read_inbox(project)
        for doubt in inbox.doubts:
            self.stderr.write(f"Warning: {doubt}")
        return map(listed, inbox.rows)
