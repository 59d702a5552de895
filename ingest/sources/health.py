"""How a source is doing."""

from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Max, QuerySet
from django.urls import reverse
from django.utils import timezone

from ingest.models import Source, SourceBuild
from ingest.sources import schedule
from triage.inbox.warnings import MissingResults
from triage.models import Project
from triage.stats.weekdays import usual_weekdays

State = SourceBuild.State

SCHEDULE_SPAN = timedelta(weeks=6)
OVERDUE = timedelta(hours=1)
SHOWN = 10


class SourceStatus(NamedTuple):
    word: str
    tone: str
    concern: str = ""  # why its project's figures may be behind


class Health:
    def __init__(self, source: Source) -> None:
        self.source = source

    @cached_property
    def status(self) -> SourceStatus:
        if self.source.paused:
            return SourceStatus("Paused", "")
        if trouble := self.trouble:
            return trouble
        if self.source.swept_at is None or self.counts.get(State.WAITING):
            return SourceStatus("Loading", "accent")
        return SourceStatus("Up to date", "good")

    @property
    def trouble(self) -> SourceStatus | None:
        source = self.source
        if source.stopped:
            return SourceStatus("Stopped", "bad", "has stopped with an error")
        if source.tries and source.is_failing:
            return SourceStatus("Retrying", "warn", "cannot be reached")
        if max(source.next_attempt_at, source.quiet_until, source.leased_until) < timezone.now() - OVERDUE:
            return SourceStatus(
                "Overdue", "warn", "is not being polled, so the worker or scheduler may be down"
            )
        if self.failed:
            return SourceStatus("Incomplete", "warn", "has builds that failed to load")
        return None

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(self.source.builds.values_list("state").annotate(Count("pk")))

    @property
    def loaded(self) -> int:
        return self.counts.get(State.LOADED, 0)

    @property
    def finished(self) -> int:
        return sum(count for state, count in self.counts.items() if state != State.RUNNING)

    @cached_property
    def running(self) -> list[SourceBuild]:
        return _latest(self.source.builds.filter(state=State.RUNNING))

    @cached_property
    def failed(self) -> list[SourceBuild]:
        return _latest(self.source.builds.filter(state__in=[State.WAITING, State.FAILED]).exclude(error=""))

    @cached_property
    def warned(self) -> list[SourceBuild]:
        return _latest(self._recent.exclude(warnings=""))

    @property
    def usual_schedule(self) -> str:
        return schedule.describe(usual_weekdays(self._nights))

    @cached_property
    def missing_nights(self) -> list[date]:
        """Nights with no build, up to the last poll. Later nights are unknown rather than missing."""
        polled_at = self.source.polled_at
        return (
            schedule.missing_nights(self._nights, self.source.project.night_of(polled_at))
            if polled_at
            else []
        )

    @cached_property
    def _recent(self) -> QuerySet[SourceBuild]:
        newest = self.source.builds.aggregate(newest=Max("queued_at"))["newest"] or timezone.now()
        return self.source.builds.filter(queued_at__gte=newest - SCHEDULE_SPAN)

    @cached_property
    def _nights(self) -> set[date]:
        return set(map(self.source.project.night_of, self._recent.values_list("queued_at", flat=True)))


def inbox_warnings(project: Project, **_: object) -> list[MissingResults]:
    """One warning for each source in trouble, so that people hear of it before a whole night is missing."""
    return [
        MissingResults(
            f"The {source.get_kind_display()} source of {source.variant} {trouble.concern}.",
            reverse("sources", args=[project.slug]),
            "Check the sources",
        )
        for source in project.sources.filter(paused=False).select_related("variant")
        if (trouble := Health(source).trouble)
    ]


def _latest(builds: QuerySet[SourceBuild]) -> list[SourceBuild]:
    return list(builds.defer("listing").order_by("-queued_at")[:SHOWN])
