"""Narrows the inbox to a search, a category or the share of one person or team."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from triage.decisions.owners import Ownership
from triage.figures.completeness import RECENT_NIGHTS
from triage.inbox.rows import InboxRow
from triage.models import Failure, Outage, Project, Team
from triage.search.matching import Finder, Match


@dataclass
class Filters:
    project: Project
    text: str = ""
    category: str = ""
    user_id: int | None = None
    team: Team | None = None

    def __bool__(self) -> bool:
        return bool(self.text or self.category or self.user_id or self.team)

    def narrow_rows(self, rows: Sequence[InboxRow]) -> list[InboxRow]:
        """A search puts the tests that match first in their row."""
        kept = []
        for row in rows:
            if self._has_category(row) and all(_is_theirs(row, share) for share in self._shares):
                if tests := self._matching_tests(row):
                    affected = sorted(row.affected, key=lambda each: each.test_id not in tests)
                    kept.append(replace(row, affected=affected))
                elif self._has_words(row):
                    kept.append(row)
        return kept

    def narrow_outages(self, outages: QuerySet[Outage]) -> QuerySet[Outage]:
        if not self:
            return outages
        return outages.filter(Exists(self.narrow_failures(Failure.objects.filter(outage=OuterRef("pk")))))

    def narrow_failures(self, failures: QuerySet[Failure]) -> QuerySet[Failure]:
        if self.category:
            failures = failures.filter(signature__category=self.category)
        if self.text:
            named = Q()
            for word in self._match.phrases:
                in_title = Q(signature__title__icontains=word)
                named &= Q(test__name__icontains=word) | Q(suite__icontains=word) | in_title
            failures = failures.filter(named | self._match.condition)
        for share in self._shares:
            failures = failures.filter(share.failure_filter)
        return failures

    def _has_category(self, row: InboxRow) -> bool:
        return self.category in ("", row.signature.category)

    def _matching_tests(self, row: InboxRow) -> set[int | None]:
        """Of the row's own failures. An older failure of the same signature does not count."""
        if not self.text:
            return set()
        if row.outage:
            return set(self._match.failures.filter(outage=row.outage).values_list("test", flat=True))
        since = row.cluster.night if row.cluster else row.trend.start_of_last(RECENT_NIGHTS)
        return {each.test_id for each in row.affected} & {
            test
            for signature, test, last in self._last_matches
            if last and last >= since and (row.cluster or signature == row.signature.pk)
        }

    def _has_words(self, row: InboxRow) -> bool:
        if not self.text:
            return True
        names = [f"{each.suite} {each.name}" for each in row.affected]
        about = " ".join(
            [row.title, row.signature.title, *names, *map(str, row.ticket_status.tickets)]
        ).lower()
        return all(word.lower() in about for word in self._match.phrases)

    @cached_property
    def _match(self) -> Match:
        return Finder(self.project).match(self.text)

    @cached_property
    def _last_matches(self) -> list[tuple[int, int | None, date | None]]:
        """For each signature and test, the last night outside outages."""
        rows = self._match.failures.values_list("signature", "test")
        return list(rows.annotate(last=Max("night", filter=Q(outage=None))))

    @cached_property
    def _shares(self) -> list[Ownership]:
        mine = [Ownership(self.project, self.user_id)] if self.user_id else []
        return [*mine, Ownership(self.project, team=self.team)] if self.team else mine


def _is_theirs(row: InboxRow, share: Ownership) -> bool:
    """An outage is everyone's."""
    assignment = row.decisions.assignment
    if row.outage or (assignment and assignment.user_id == share.user_id):
        return True
    kind = row.signature.category, row.signature.cause
    return any(share.includes(each.test_id, each.suite, *kind) for each in row.affected)
