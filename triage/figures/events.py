"""What changed and when, and each test's verdict as of any night."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db.models import F, OuterRef, QuerySet, Subquery

from triage.derive.events import began_anew
from triage.models import Event, Project, Result, Series
from triage.models.bulk import in_batches
from triage.models.events import QUIET_KINDS
from triage.reported.outcomes import COUNTED, FAILING
from triage.stats.rates import Rate
from triage.stats.verdict_names import Verdict


class VerdictChange(NamedTuple):
    """The counts leave outages out."""

    series_id: int
    test_id: int
    verdict: Verdict
    since: date
    present: Rate  # from `since` to the end of the period
    before: Rate  # in the stretch before


class PeriodVerdicts(NamedTuple):
    """Healthy and inactive tests are left out."""

    changed: list[VerdictChange]
    totals: Counter[Verdict]  # changed or not, when the period ended


def notable_events(project: Project, first: date, last: date) -> QuerySet[Event]:
    """The events worth telling that became known in these nights, oldest first."""
    return (
        project.events.filter(known_on__range=(first, last))
        .exclude(kind__in=QUIET_KINDS)
        .order_by("known_on")
    )


def verdicts_as_of(series: QuerySet[Series], night: date = date.max) -> QuerySet[Event]:
    """Each series' last event up to that night, which holds the verdict that it had then."""
    return Event.objects.filter(pk__in=series.values(event=_last_event("pk", night, "pk")))


def break_nights(project: Project) -> dict[int, date]:
    """For each series that had worked and is broken now, the night on which it broke."""
    latest = verdicts_as_of(project.series.filter(verdict=Verdict.BROKEN))
    return dict(latest.exclude(last_good_run=None).values_list("series", "began_on"))


def period_verdicts(series: QuerySet[Series], first: date, last: date) -> PeriodVerdicts:
    """Compares the verdicts after these nights with those before them."""
    at_end = (
        verdicts_as_of(series, last)
        .exclude(verdict__in=(Verdict.HEALTHY, Verdict.INACTIVE))
        .annotate(test=F("series__test"), at_start=_last_event("series", first - timedelta(1), "verdict"))
        .order_by("series")
        .values_list(
            *("series", "test", "verdict", "at_start", "began_on", "known_on"),
            *("failures", "runs", "earlier_failures", "earlier_runs"),
            named=True,
        )
    )
    events: list[Any] = list(at_end)
    changed = [
        each
        for each in events
        if each.verdict != each.at_start or began_anew(each.verdict, each.began_on, first)
    ]
    later = _rates_after({each.series: each.known_on for each in changed}, first, last)
    changes = [
        VerdictChange(
            each.series,
            each.test,
            Verdict(each.verdict),
            each.began_on,
            present=Rate(each.failures, each.runs) + later[each.series],
            before=Rate(each.earlier_failures, each.earlier_runs),
        )
        for each in changed
    ]
    return PeriodVerdicts(changes, Counter(Verdict(each.verdict) for each in events))


def _last_event(series_field: str, night: date, wanted: str) -> Subquery:
    events = Event.objects.filter(series=OuterRef(series_field), known_on__lte=night)
    return Subquery(events.order_by("-known_on").values(wanted)[:1])


def _rates_after(known_on: Mapping[int, date], first: date, last: date) -> dict[int, Rate]:
    """Each series' results after the night of its event, which that event's counts do not have yet."""
    rates: dict[int, Rate] = defaultdict(Rate)
    results = Result.objects.filter(night__range=(first, last), outcome__in=COUNTED, failure__outage=None)
    for ids in in_batches(known_on):
        for series, night, outcome in results.filter(series__in=ids).values_list(
            "series", "night", "outcome"
        ):
            if night > known_on[series]:
                rates[series] += Rate(int(outcome in FAILING), 1)
    return rates
