"""What a cause page is about, and the evidence for its findings night by night."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import ceil
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from triage.classify.categories import Category
from triage.figures.nights import counted_nights
from triage.findings import Finding
from triage.findings.failures import FailureFacts
from triage.models import Failure, Project
from triage.tickets.coverage import Coverage
from triage.tickets.models import Ticket
from triage.web.causes.parts import facet_rows, name_of_facet_row, name_of_finding
from triage.web.failures.selection import FailureSelection
from triage.web.nights.filters import NightSpanFilters

MOST_BARS = 30
MANY_UNREAD = 0.1


class HitTest(NamedTuple):
    pk: int
    name: str | None
    failures: int
    among: FailureSelection

    @property
    def url(self) -> str:
        """Made on demand: a finding may hit thousands of tests, and a page shows ten."""
        return self.among.of_test(self.pk).url


class FindingRow(NamedTuple):
    finding: Finding
    trend: list[int | None]
    tests: list[HitTest]
    suites: list[str]
    tickets: list[Ticket]
    counted: FailureSelection


class Share(NamedTuple):
    name: str
    failures: int
    trend: list[int | None]
    url: str


class Facet(NamedTuple):
    title: str
    rows: list[Share]
    rest: list[Share]  # those that name something past the rows, and those that name nothing


class Unread(NamedTuple):
    """The failures that are `unknown`, any of which may belong on a cause page."""

    failures: int
    among: int

    @property
    def are_many(self) -> bool:
        return self.failures > 0 and self.failures >= MANY_UNREAD * self.among


@dataclass
class CauseSummary:
    project: Project
    filters: NightSpanFilters

    @property
    def nights(self) -> list[date]:
        return self.filters.shown

    @cached_property
    def ran(self) -> set[date]:
        """The nights on which the chosen variant, or any, has results."""
        variant = self.filters.value("variant")
        only = {"variant__name__iexact": variant} if variant else {}
        return set(counted_nights(self.project, self.nights[-1], date__gte=self.nights[0], **only))

    @property
    def scope(self) -> tuple[Project, date, date, Q]:
        """The arguments for the functions of triage.findings."""
        return self.project, self.nights[0], self.nights[-1], Q(**self.counted.place)

    @property
    def counted(self) -> FailureSelection:
        """Of every category."""
        chosen = {name: self.filters.value(name) or "" for name in ("variant", "suite")}
        return FailureSelection(self.project, self.nights[0], self.nights[-1]).but(**chosen)

    @property
    def failures(self) -> QuerySet[Failure]:
        return self.counted.failures

    @property
    def unread(self) -> Unread:
        unknown = Count("pk", filter=Q(category=Category.UNKNOWN))
        return Unread(**self.failures.aggregate(failures=unknown, among=Count("pk")))

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.project)

    def trend(self, failures: Iterable[FailureFacts]) -> list[int | None]:
        """Failures in each of a few equal stretches of the nights; None where nothing ran."""
        counts = Counter(failure.night for failure in failures)
        step = ceil(len(self.nights) / MOST_BARS)
        stretches = [self.nights[max(end - step, 0) : end] for end in range(len(self.nights), 0, -step)]
        return [
            None if self.ran.isdisjoint(stretch) else sum(counts[night] for night in stretch)
            for stretch in reversed(stretches)
        ]

    def entry(self, finding: Finding, category: str = "") -> FindingRow:
        failures = finding.failures
        counted = self.counted.but(category=category, part=name_of_finding(finding))
        tests = Counter((failure.test_id, failure.test_name) for failure in failures if failure.test_id)
        kinds = {(failure.signature_id, failure.test_id, failure.suite) for failure in failures}
        tickets = {ticket for kind in kinds for ticket in self.coverage.tickets_for(*kind)}
        return FindingRow(
            finding,
            self.trend(failures),
            [HitTest(pk, name, count, counted) for (pk, name), count in tests.most_common()],
            [suite for suite, _ in Counter(failure.suite for failure in failures).most_common() if suite],
            sorted(tickets, key=lambda ticket: ticket.pk),
            counted,
        )

    def facet(self, category: str, title: str, failures: Sequence[FailureFacts]) -> Facet:
        def share(name: str, group: list[FailureFacts]) -> Share:
            counted = self.counted.but(category=category, part=name_of_facet_row(title, name))
            return Share(name, len(group), self.trend(group), counted.url)

        largest, rest = facet_rows(category, title, failures)
        return Facet(title, [share(*row) for row in largest], [share(*row) for row in rest])
