"""A search's results: one for each signature with a failure that matches."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from triage.figures.selections import SignatureShare, shares_by_signature
from triage.lib.wording import clipped
from triage.models import Attempt, Failure, Project, Signature, Test
from triage.models.bulk import id_list
from triage.search.facts import FactFilters
from triage.search.matching import Finder
from triage.search.text import folded, one_line, passage
from triage.tickets.models import Ticket

SEARCH_COLUMNS = ("signature", "title", "failures", "tests", "first_seen", "last_seen", "tickets")
_LONGEST_EXCERPT = 260


@dataclass
class Hit:
    signature: Signature
    matching: SignatureShare
    tickets: list[Ticket]  # those linked to the failures that match
    is_same_error: bool

    def listed(self) -> dict[str, Any]:
        """For the `search` command and the API."""
        return {
            "signature": self.signature.key,
            "title": self.signature.title,
            "failures": self.matching.failures,
            "tests": [{"suite": each.suite, "test": each.name} for each in self.matching.tests],
            "first_seen": self.matching.first,
            "last_seen": self.matching.last,
            "tickets": [ticket.reference for ticket in self.tickets],
        }


class Sample(NamedTuple):
    failure: Failure
    parts: list[str]  # of its text; every second one is a match


class Search:
    """With filters and no text, it finds every failure that passes them. With neither, it finds none."""

    def __init__(self, project: Project, text: str, filters: FactFilters | None = None) -> None:
        self.project, self._finder = project, Finder(project)
        self.match = self._finder.match(text)
        filters = FactFilters(*map(str.strip, filters or ()))
        self.unfiltered = (
            project.failures.listed() if any(filters) and not text.strip() else self.match.failures
        )
        self._failures = filters.narrow(project, self.unfiltered)

    @cached_property
    def hits(self) -> list[Hit]:
        """The pasted error's own signature comes first, and then the latest."""
        shares = shares_by_signature(self._failures)
        hits = [
            Hit(each, shares[each.pk], self._tickets(each, shares[each.pk]), each.pk in self.match.same_error)
            for each in Signature.objects.filter(pk__in=id_list(shares))
        ]
        return sorted(hits, key=_rank)

    def sample(self, hit: Hit) -> Sample:
        """Its latest failure that matches, with the words around the match or else the start of its error."""
        latest = self._failures.filter(signature=hit.signature, night=hit.matching.last)
        failure = latest.select_related("message", "test").latest("pk")
        retries = Attempt.objects.filter(run=failure.run_id, test=failure.test_id).exclude(message=None)
        excerpt = one_line(failure.message.excerpt)
        texts = [excerpt, failure.message.text, *retries.values_list("message__text", flat=True)]
        # A log that only repeats the test's name says less than its error.
        name = folded(failure.test.name) if failure.test else ""
        if all(folded(phrase) in name for phrase in self.match.phrases):
            texts = texts[:1]
        passages = (passage(text, self.match.phrases) for text in texts)
        return Sample(failure, next(filter(None, passages), [clipped(excerpt, _LONGEST_EXCERPT)]))

    def tests_without_failures(self) -> list[Test]:
        """Those whose name matches. They have no signature to be listed under."""
        if not self.match.phrases:
            return []
        named = set.intersection(*map(self._finder.tests_named, self.match.phrases))
        tests = Test.objects.filter(pk__in=id_list(named), failures=None, series__isnull=False).distinct()
        return sorted(tests, key=lambda test: (test.suite, test.name))

    def _tickets(self, signature: Signature, share: SignatureShare) -> list[Ticket]:
        failing = [(each.test_id, each.suite) for each in share.by_test]
        return self._finder.coverage.ticket_status(signature.pk, failing).tickets


def _rank(hit: Hit) -> tuple[bool, int, int, str]:
    return not hit.is_same_error, -hit.matching.last.toordinal(), -hit.matching.failures, hit.signature.key
