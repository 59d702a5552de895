"""What the latest nights saw of some tests and signatures. It reads no older night."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import NamedTuple

from triage.figures.nights import latest_nights
from triage.figures.recent_results import RecentResult, recent_results
from triage.figures.window import WINDOW_NIGHTS
from triage.models import Failure, Project, Series, Variant
from triage.models.bulk import DAY, in_batches, plain_list
from triage.stats.verdict_names import Verdict
from triage.tickets.coverage import Coverage, load_verifications
from triage.tickets.models import Link, Ticket
from triage.tickets.verification import FixState


class Sighting(NamedTuple):
    """A nightly failure with some signature."""

    night: date
    variant_id: int
    test_id: int | None
    suite: str
    category: str


class Nightlies:
    """Each variant has its own latest nights, so that a weekly one is not crowded out by a nightly one."""

    def __init__(self, project: Project, variants: Sequence[Variant], test_ids: Collection[int]) -> None:
        self._project = project
        self._nights = {
            variant.pk: nights
            for variant in variants
            if (nights := latest_nights(project, WINDOW_NIGHTS, variant=variant))
        }
        self.coverage = Coverage(project)
        load_verifications([link.ticket for link in self.coverage.scopes])
        self._series: dict[int | None, list[Series]] = defaultdict(list)
        self._results: dict[int, list[RecentResult]] = {}
        self._sightings: dict[int, list[Sighting]] = {}
        for batch in in_batches(test_ids):
            found = project.series.filter(test__in=plain_list(batch)).select_related("variant")
            for series in found.order_by("variant__name"):
                self._series[series.test_id].append(series)
        for variant_id, nights in self._nights.items():
            ids = [each.pk for own in self._series.values() for each in own if each.variant_id == variant_id]
            self._results |= recent_results(ids, nights[0], nights[-1])

    @property
    def latest(self) -> date | None:
        return max((nights[-1] for nights in self._nights.values()), default=None)

    @property
    def earliest(self) -> date:
        return max((nights[0] for nights in self._nights.values()), default=date.min)

    def series_of(self, test_id: int | None) -> list[Series]:
        return [each for each in self._series[test_id] if each.variant_id in self._nights]

    def other_variants_of(self, test_id: int | None) -> list[str]:
        return [each.variant.name for each in self._series[test_id] if each.variant_id not in self._nights]

    def results_of(self, series: Series) -> list[RecentResult]:
        """Its passes and failures, oldest first."""
        return self._results.get(series.pk, [])

    def sightings_of(self, signature_id: int) -> list[Sighting]:
        if signature_id not in self._sightings:
            self._sightings[signature_id] = [
                Sighting(date.fromisoformat(night), variant_id, *rest)
                for variant_id, nights in self._nights.items()
                for night, *rest in Failure.objects.listed()
                .filter(signature=signature_id, night__range=(nights[0], nights[-1]), variant=variant_id)
                .values_list(DAY, "test", "suite", "category")
            ]
        return self._sightings[signature_id]

    def verified_fixes(self, links: Iterable[Link], variant_id: int | None = None) -> dict[Ticket, date]:
        """The night on which each fix was verified, in one of the compared variants or in any."""
        return {
            link.ticket: verification.on
            for link in links
            for verification in link.ticket.verifications.all()
            if verification.state == FixState.FIXED
            and verification.on
            and verification.variant_id in ([variant_id] if variant_id else self._nights)
        }

    def fixed_until(self, signature_id: int | None, test_id: int | None, suite: str, variant_id: int) -> date:
        """Such failures up to this night were fixed, and so excuse nothing."""
        links = self.coverage.links_for(signature_id, test_id, suite)
        return max(self.verified_fixes(links, variant_id).values(), default=date.min)

    def broken(self) -> list[Series]:
        series = self._project.series.filter(verdict=Verdict.BROKEN, variant__in=self._nights)
        return list(series.select_related("test", "variant").order_by("test__suite", "test__name", "variant"))
