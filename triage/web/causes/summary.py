"""What a cause page is about, and the evidence for its findings night by night."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import ceil
from typing import NamedTuple

from django.db.models import Q

from triage.findings import Finding
from triage.findings.failures import Strike, grouped
from triage.models import Project
from triage.tickets.coverage import Coverage
from triage.tickets.models import Ticket
from triage.web.nights.filters import NightSpanFilters

MOST_BARS = 30
MOST_FACET_ROWS = 8


class HitTest(NamedTuple):
    pk: int | None
    name: str | None
    failures: int


class Entry(NamedTuple):
    finding: Finding
    trend: list[int | None]
    tests: list[HitTest]
    suites: list[str]
    tickets: list[Ticket]


class Share(NamedTuple):
    name: str
    failures: int
    trend: list[int | None]


class Facet(NamedTuple):
    title: str
    rows: list[Share]
    others: int  # failures that name something past the rows
    unnamed: int


@dataclass
class Scene:
    project: Project
    filters: NightSpanFilters

    @property
    def nights(self) -> list[date]:
        return self.filters.shown

    @cached_property
    def ran(self) -> set[date]:
        """The nights on which the chosen variant, or any, has results."""
        nights = self.project.nights.filter(date__range=(self.nights[0], self.nights[-1]))
        if variant := self.filters.value("variant"):
            nights = nights.filter(variant__name__iexact=variant)
        return set(nights.values_list("date", flat=True))

    @property
    def scope(self) -> tuple[Project, date, date, Q]:
        """The arguments for the functions of triage.findings."""
        chosen = {
            "variant__name__iexact": self.filters.value("variant"),
            "suite": self.filters.value("suite"),
        }
        narrow = Q(**{lookup: value for lookup, value in chosen.items() if value})
        return self.project, self.nights[0], self.nights[-1], narrow

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.project)

    def trend(self, strikes: Iterable[Strike]) -> list[int | None]:
        """Failures in each of a few equal stretches of the nights; None where nothing ran."""
        counts = Counter(strike.night for strike in strikes)
        step = ceil(len(self.nights) / MOST_BARS)
        stretches = [self.nights[max(end - step, 0) : end] for end in range(len(self.nights), 0, -step)]
        return [
            None if self.ran.isdisjoint(stretch) else sum(counts[night] for night in stretch)
            for stretch in reversed(stretches)
        ]

    def entry(self, finding: Finding) -> Entry:
        strikes = finding.strikes
        tests = Counter((strike.test_id, strike.test_name) for strike in strikes if strike.test_id)
        kinds = {(strike.signature_id, strike.test_id, strike.suite) for strike in strikes}
        tickets = {ticket for kind in kinds for ticket in self.coverage.tickets_for(*kind)}
        return Entry(
            finding,
            self.trend(strikes),
            [HitTest(*test, failures) for test, failures in tests.most_common()],
            [suite for suite, _ in Counter(strike.suite for strike in strikes).most_common() if suite],
            sorted(tickets, key=lambda ticket: ticket.pk),
        )

    def facet(self, title: str, strikes: Sequence[Strike], name_of: Callable[[Strike], str]) -> Facet:
        groups = grouped(strikes, name_of)
        unnamed = len(groups.pop("", []))
        largest = sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))[:MOST_FACET_ROWS]
        rows = [Share(name, len(group), self.trend(group)) for name, group in largest]
        return Facet(title, rows, len(strikes) - unnamed - sum(row.failures for row in rows), unnamed)
