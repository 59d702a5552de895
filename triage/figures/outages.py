"""What became of an outage. Every page and mail that lists one asks here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, QuerySet, Subquery

from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.nights import latest_nights
from triage.lib.wording import counted, day, period, plural
from triage.models import Event, EventKind, Outage, Project, Result, Series, Signature
from triage.reported.outcomes import COUNTED, Outcome
from triage.stats.outages import OutageEnd

# So many of an outage's tests are asked whether they passed again.
SAMPLED_SERIES = 200
# An outage is going on if it failed in so many latest nights, as the very latest may be only half in.
GOING_ON_NIGHTS = 2


class OutageStatus(StrEnum):
    GOING_ON = "going_on"
    OVER = "over"
    LASTING = "lasting"
    REPLACED = "replaced"
    UNTESTED = "untested"


LABELS = {
    OutageStatus.GOING_ON: "Going on",
    OutageStatus.OVER: "Over",
    OutageStatus.LASTING: "Became a lasting break",
    OutageStatus.REPLACED: "Its tests fail another way",
    OutageStatus.UNTESTED: "No longer tested",
}


@dataclass(frozen=True)
class OutageState:
    outage: Outage
    status: OutageStatus
    last_night: date  # of its failures, up to the night that was asked about
    ended_on: date | None = None  # the first night without it; unknown for one that lasted
    still_failing: int = 0  # tests, of a lasting break

    @property
    def label(self) -> str:
        return LABELS[self.status]

    @property
    def when(self) -> str:
        """A lasting break has no last night."""
        first = self.outage.first_night
        return (
            f"since {day(first)}" if self.status == OutageStatus.LASTING else period(first, self.last_night)
        )

    @property
    def sentence(self) -> str:
        """With no full stop."""
        match self.status:
            case OutageStatus.LASTING:
                tests, fail = (
                    counted(self.outage.test_count, "test"),
                    plural(self.still_failing, "fails|fail"),
                )
                return f"{self.label}: {self.still_failing:,} of its {tests} still {fail} that way"
            case OutageStatus.OVER if self.ended_on:
                return f"Over since {day(self.ended_on)}"
            case OutageStatus.OVER:
                return "Became a lasting break, which is now over"
            case OutageStatus.REPLACED:
                return "Most of its tests have not passed since, and fail another way"
            case OutageStatus.UNTESTED:
                return "Most of its tests have not run lately, so nothing shows that it is over"
        return self.label


def outage_states(
    project: Project, outages: Iterable[Outage], until: date | None = None
) -> list[OutageState]:
    """In the order given, as of the night `until`, or else the latest. They must have begun by then."""
    outages = list(outages)
    if not outages:
        return []
    recent = latest_nights(project, RECENT_NIGHTS, until)
    ends = Event.objects.filter(outage__in=outages, kind=EventKind.OUTAGE_ENDED, known_on__lte=recent[-1])
    end_of = {event.outage_id: event for event in ends}
    return [_state(outage, end_of.get(outage.pk), recent) for outage in outages]


def latest_outages(project: Project) -> QuerySet[Outage]:
    return project.outages.select_related("signature").order_by("-last_night", "-test_count", "pk")


def outages_of(signature: Signature) -> QuerySet[Outage]:
    """Those that hold any of its failures, the latest first."""
    its_nights = OuterRef("first_night"), OuterRef("last_night")
    held = signature.failures.listed().filter(outage=OuterRef("pk"), night__range=its_nights)
    outages = Outage.objects.filter(Exists(held), project=signature.project_id)
    return outages.select_related("signature").order_by("-last_night", "pk")


def row_title(signature: Signature) -> str:
    """What a decision on it is about. An outage with no common error is decided through one signature."""
    lately = latest_nights(signature.project, GOING_ON_NIGHTS)
    outage = signature.outages.scattered().filter(last_night__in=lately).first()
    return (outage or signature).title


def nightly_failures(outage: Outage, nights: Sequence[date]) -> list[int]:
    """Under whichever signatures they are filed."""
    counts = dict(outage.failures.listed().values_list("night").annotate(Count("pk")))
    return [counts.get(night, 0) for night in nights]


def _state(outage: Outage, end: Event | None, recent: Sequence[date]) -> OutageState:
    last = outage.last_night
    if last > recent[-1]:
        last = outage.failures.filter(night__lte=recent[-1]).aggregate(last=Max("night"))["last"] or last
    if end is None:
        going_on = last >= recent[-GOING_ON_NIGHTS:][0]
        return OutageState(outage, OutageStatus.GOING_ON if going_on else OutageStatus.UNTESTED, last)

    series: QuerySet[Any] = Series.objects.filter(pk__in=outage.failures.listed().values("series"))
    results = Result.objects.filter(series=OuterRef("pk"), outcome__in=COUNTED)
    later = results.filter(night__gt=last, night__lte=recent[-1])
    series = series.annotate(
        passed=Exists(later.exclude(outcome=Outcome.FAILED)), runs=Exists(later.filter(night__gte=recent[0]))
    )
    lapsed = end.ending == OutageEnd.LAPSED
    if lapsed and (still := _still_failing(outage, series.filter(passed=False, runs=True), later)):
        return OutageState(outage, OutageStatus.LASTING, last, still_failing=still)

    # Tests that were failing before it began need not pass for it to be over.
    before = results.filter(night__lt=outage.first_night).order_by("-night", "-run__started_at")
    had_passed = series.alias(before=Subquery(before.values("outcome")[:1])).filter(before=Outcome.PASSED)
    sample = list(had_passed.order_by("pk").values_list("passed", "runs")[:SAMPLED_SERIES])
    # After another outage, none had just passed.
    sample = sample or list(series.order_by("pk").values_list("passed", "runs")[:SAMPLED_SERIES])
    passed = sum(passed for passed, _ in sample)
    failing = sum(runs and not passed for passed, runs in sample)
    if passed > failing and (2 * passed > len(sample) or end.ending == OutageEnd.CLEARED):
        return OutageState(outage, OutageStatus.OVER, last, None if lapsed else end.began_on)
    untested = 2 * (passed + failing) <= len(sample)
    return OutageState(outage, OutageStatus.UNTESTED if untested else OutageStatus.REPLACED, last)


def _still_failing(outage: Outage, series: QuerySet[Series], later: QuerySet[Result]) -> int:
    """The tests whose latest result, outside other outages, has the outage's error."""
    if not outage.is_scattered:
        latest = later.filter(failure__outage=None).order_by("-night", "-run__started_at")
        series = series.alias(key=Subquery(latest.values("message__signature_key")[:1]))
        series = series.filter(key__in=outage.failures.values("message__signature_key"))
    return series.values("test").distinct().count()
