"""Narrows the inbox to a search, a category or one person's share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet

from triage.decisions.owners import covers, tests_matching
from triage.inbox.rows import InboxRow
from triage.models import Failure, Owner, Project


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
            failures = failures.filter(test__in=tests_matching(self.project, self._owners))
        return failures

    def _has_category(self, row: InboxRow) -> bool:
        return self.category in ("", row.signature.category)

    def _has_text(self, row: InboxRow) -> bool:
        if not self.text:
            return True
        names = [f"{each.suite} {each.name}" for each in row.affected]
        about = " ".join([row.signature.title, *names, *map(str, row.ticket_status.tickets)]).lower()
        return all(word in about for word in self.text.lower().split())

    def _is_theirs(self, row: InboxRow) -> bool:
        """An outage is everyone's."""
        assignment = row.decisions.assignment
        if not self.user_id or row.outage or (assignment and assignment.user_id == self.user_id):
            return True
        return any(
            each.test_id in self._test_ids if each.test_id else self._owns_suite(each.suite)
            for each in row.affected
        )

    def _owns_suite(self, suite: str) -> bool:
        return any(covers(owner, suite) for owner in self._owners)

    @cached_property
    def _owners(self) -> list[Owner]:
        return list(Owner.objects.filter(project=self.project, user=self.user_id))

    @cached_property
    def _test_ids(self) -> set[int]:
        return set(tests_matching(self.project, self._owners).values_list("pk", flat=True))
