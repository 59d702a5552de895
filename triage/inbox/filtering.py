"""Narrows the inbox to a search, a category or one person's share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet

from triage.decisions.owners import Ownership
from triage.inbox.rows import InboxRow
from triage.models import Failure, Project


@dataclass
class Filters:
    project: Project
    text: str = ""
    category: str = ""
    user_id: int | None = None

    def __bool__(self) -> bool:
        return bool(self.text or self.category or self.user_id)

    def narrow_rows(self, rows: Sequence[InboxRow]) -> list[InboxRow]:
        return [
            row for row in rows if self._has_category(row) and self._has_text(row) and self._is_theirs(row)
        ]

    def narrow_failures(self, failures: QuerySet[Failure]) -> QuerySet[Failure]:
        if self.category:
            failures = failures.filter(signature__category=self.category)
        for word in self.text.split():
            named = Q(test__name__icontains=word) | Q(suite__icontains=word)
            failures = failures.filter(named | Q(signature__title__icontains=word))
        if self.user_id:
            failures = failures.filter(self._owned.failure_filter)
        return failures

    def _has_category(self, row: InboxRow) -> bool:
        return self.category in ("", row.signature.category)

    def _has_text(self, row: InboxRow) -> bool:
        if not self.text:
            return True
        names = [f"{each.suite} {each.name}" for each in row.affected]
        about = " ".join(
            [row.title, row.signature.title, *names, *map(str, row.ticket_status.tickets)]
        ).lower()
        return all(word in about for word in self.text.lower().split())

    def _is_theirs(self, row: InboxRow) -> bool:
        """An outage is everyone's."""
        assignment = row.decisions.assignment
        if not self.user_id or row.outage or (assignment and assignment.user_id == self.user_id):
            return True
        return any(self._owned.includes(each.test_id, each.suite) for each in row.affected)

    @cached_property
    def _owned(self) -> Ownership:
        return Ownership(self.project, self.user_id)
