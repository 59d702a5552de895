"""How a source is doing."""

from collections import Counter
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple, Self

from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db.models import Count, Max, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from ingest.models import Source, SourceBuild
from ingest.sources import schedule
from triage.inbox.warnings import MissingResults
from triage.lib.wording import counted, day
from triage.models import Project
from triage.stats.weekdays import usual_weekdays

State = SourceBuild.State

SCHEDULE_SPAN = timedelta(weeks=6)
LATE = timedelta(minutes=2)
OVERDUE = timedelta(hours=1)
LONGEST_SILENCE = timedelta(hours=3)
SHOWN = 10
NONE_LISTED = "The server lists none there."


class SourceStatus(NamedTuple):
    word: str
    tone: str
    concern: str = ""  # why its project's figures may be behind
    detail: str = ""  # what is going on, in whole sentences
    changes_soon: bool = False


class Latest(NamedTuple):
    builds: list[SourceBuild]
    total: int

    @classmethod
    def of(cls, builds: QuerySet[SourceBuild]) -> Self:
        # Asked to find and sort them at once, SQLite walks all of the source's builds by date.
        found = SourceBuild.objects.filter(pk__in=builds).defer("listing")
        return cls(list(found.order_by("-queued_at")[:SHOWN]), builds.count())

    @property
    def more(self) -> int:
        return self.total - len(self.builds)


class Health:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._now = timezone.now()
        self._builds = source.builds.selected()
        self._is_polling = source.leased_until > self._now
        self._poll_due_at = max(source.next_attempt_at, source.quiet_until, source.leased_until)

    @cached_property
    def status(self) -> SourceStatus:
        """Work that is under way comes before the trouble that it may be about to end."""
        if self.source.paused:
            return SourceStatus("Paused", "", detail="Nothing is loaded from it until it is resumed.")
        return (
            self._overdue
            or self._asked_to_poll
            or self._failing
            or self._late
            or self._loading
            or self._lacking
            or SourceStatus("Up to date", "good")
        )

    @property
    def trouble(self) -> SourceStatus | None:
        return self._overdue or self._failing or self._lacking

    @property
    def _overdue(self) -> SourceStatus | None:
        if self._poll_due_at >= self._now - OVERDUE:
            return None
        concern = "is not being polled, so the worker or scheduler may be down"
        return SourceStatus("Overdue", "warn", concern, f"This source {concern}.")

    @property
    def _asked_to_poll(self) -> SourceStatus | None:
        """By being connected, edited or resumed, or by Scrape now."""
        source = self.source
        if source.swept_at or source.is_quiet or source.next_attempt_at > self._now or self._failed_polls:
            return None
        if self._is_polling:
            return SourceStatus("Checking", "accent", "", "The server is being asked for its builds.", True)
        return self._late or SourceStatus("Queued", "accent", "", "A poll is waiting for a worker.", True)

    @property
    def _late(self) -> SourceStatus | None:
        if self._poll_due_at >= self._now - LATE:
            return None
        detail = f"A poll was due {naturaltime(self._poll_due_at)}. The worker is busy, or is not running."
        return SourceStatus("Late", "warn", "", detail, True)

    @property
    def _failing(self) -> SourceStatus | None:
        source = self.source
        if source.stopped:
            word, tone, concern = "Stopped", "bad", "has stopped with an error"
        elif source.is_quiet:
            detail = f"{source.error} It sends no request until {quiet_end(source)}."
            concern = "is waiting until its server takes requests again"
            return SourceStatus("Waiting", "warn", concern, detail.strip())
        elif self._failed_polls and source.is_failing:
            word, tone, concern = "Retrying", "warn", "cannot be read just now"
        else:
            return None
        if self._is_polling:
            next_try = "It is being tried again now."
        elif self._poll_due_at <= self._now:
            next_try = "The next try is waiting for a worker."
        else:
            next_try = f"The next try is {naturaltime(self._poll_due_at)}."
        return SourceStatus(
            word, tone, concern, f"{source.error} {next_try}", self._poll_due_at < self._now + LATE
        )

    @property
    def _failed_polls(self) -> int:
        return max(self.source.tries - self._is_polling, 0)  # a try is counted when it begins

    @property
    def _loading(self) -> SourceStatus | None:
        due = self._builds.filter(state=State.WAITING).filter(Q(error="") | Q(next_attempt_at__lte=self._now))
        if not (count := due.count()):
            return None
        return SourceStatus(
            "Loading", "accent", "", f"{counted(count, 'build')} to go, the latest first.", True
        )

    @property
    def _lacking(self) -> SourceStatus | None:
        """The server answers, but results are missing all the same."""
        source, builds = self.source, self._builds
        if self.failed.total:
            detail = f"{counted(self.failed.total, 'build')} failed to load."
            return SourceStatus("Incomplete", "warn", "has builds that failed to load", detail)
        if source.listed_through and not _any(builds):
            detail = f"No build since {day(source.since)} counts. {source.why_no_builds}"
            concern = "" if source.why_no_builds == NONE_LISTED else "selects no builds"
            return SourceStatus("No builds", "warn", concern, detail.strip())
        finished = builds.exclude(state=State.RUNNING)
        if _any(finished) and not _any(finished.exclude(state=State.LOADED, run_pks=[])):
            detail = (
                "No test results were found in any of its builds. Check that they run tests and report them."
            )
            return SourceStatus("No results", "warn", "has found no test results in its builds", detail)
        return None

    @property
    def shows_error(self) -> bool:
        return bool(self.source.error) and self.source.error in self.status.detail

    @property
    def loaded(self) -> int:
        return self._by_state[State.LOADED]

    @property
    def finished(self) -> int:
        return self._by_state.total() - self._by_state[State.RUNNING]

    @cached_property
    def _by_state(self) -> Counter[str]:
        """Of the selected builds. Each count has an index, which spares reading their wide rows."""
        every, left_out = (
            Counter(dict(builds.values_list("state").annotate(Count("pk"))))
            for builds in (self.source.builds.all(), self.source.builds.left_out())
        )
        return every - left_out

    @cached_property
    def running(self) -> Latest:
        return Latest.of(self._builds.filter(state=State.RUNNING))

    @cached_property
    def failed(self) -> Latest:
        return Latest.of(self._builds.failed())

    @cached_property
    def removed(self) -> Latest:
        return Latest.of(self._builds.filter(state=State.REMOVED))

    @cached_property
    def left_out(self) -> list[tuple[str, int]]:
        """Why builds whose results are stored no longer count, and how many. Unknown until it is listed."""
        builds = self.source.builds.left_out().with_runs()
        counts = builds.values_list("left_out").annotate(Count("pk")).order_by("left_out")
        return list(counts) if self.source.listed_through else []

    @cached_property
    def warned(self) -> Latest:
        return Latest.of(self._recent.exclude(warnings=""))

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
        newest = self._builds.aggregate(newest=Max("queued_at"))["newest"] or timezone.now()
        return self._builds.filter(queued_at__gte=newest - SCHEDULE_SPAN)

    @cached_property
    def _nights(self) -> set[date]:
        return set(map(self.source.project.night_of, self._recent.values_list("queued_at", flat=True)))


def _any(builds: QuerySet[SourceBuild]) -> bool:
    """Looks at the latest first, as years of old builds may be left out or empty."""
    return builds.order_by("-queued_at").values("pk").first() is not None


def inbox_warnings(project: Project, **_: object) -> list[MissingResults]:
    """One warning for each source in trouble, so that people hear of it before a whole night is missing."""
    return [
        MissingResults(
            f"The {source.get_kind_display()} source of {source.variant} {trouble.concern}.",
            reverse("sources", args=[project.slug]),
            "Check the sources",
            f"source {source.pk}" if has_stopped(source) else "",
        )
        for source in project.sources.filter(paused=False).select_related("variant")
        if (trouble := Health(source).trouble) and trouble.concern
    ]


def has_stopped(source: Source) -> bool:
    """By a final error, or because its server has not answered for hours."""
    silent = source.polled_at is not None and source.polled_at < timezone.now() - LONGEST_SILENCE
    return source.stopped or (source.is_failing and silent and not source.is_quiet)


def quiet_end(source: Source) -> str:
    """Such as "14:05 UTC, 50 minutes from now"."""
    return f"{source.quiet_until.astimezone(source.project.zone):%H:%M %Z}, {naturaltime(source.quiet_until)}"
