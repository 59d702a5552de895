"""What changed and when, and each test's verdict as of any night."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Least

from triage.figures.weeks import Week
from triage.models import Event, Project, Result, Series
from triage.models.bulk import in_batches
from triage.models.events import QUIET_KINDS
from triage.reported.outcomes import COUNTED, FAILING, Outcome
from triage.stats.rates import Rate
from triage.stats.verdict_names import Verdict

# A change is recent if it began in the week, or in the test's last so many runs.
RECENT_RUNS = 5
# It takes more runs to see that a test is flaky, or that it no longer is.
SLOW_VERDICT_DAYS = 28


class VerdictChange(NamedTuple):
    """The counts leave outages out."""

    series_id: int
    test_id: int
    verdict: Verdict
    since: date
    present: Rate  # from `since` to the end of the period
    before: Rate  # in the stretch before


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


def newly_failing(series: QuerySet[Series], week: Week) -> QuerySet[Event]:
    """The one rule for "newly broken" (verdict `broken`) and "just began to fail" (verdict `new`).

    The test's latest run is in the week and failed, and its trouble is recent. Each event is a verdict
    when the week ended, and `began_on` is when its trouble began. For the present, give `Week(latest_night)`.
    """
    runs = _runs_until(week.last)
    latest = runs.filter(night__gte=week.first).order_by("-night", "-run__started_at", "-run")
    return (
        _recent(series, week, week.first, (Verdict.BROKEN, Verdict.NEW))
        .alias(
            latest=_first(latest, "outcome"),
            latest_own=_first(latest.filter(failure__outage=None), "outcome"),
            passed_on=Coalesce(_first(runs.exclude(outcome=Outcome.FAILED), "night"), Value(date.min)),
        )
        # A verdict's date leaves outages out, but a test that has failed ever since one is not newly failing.
        .filter(latest=Outcome.FAILED, latest_own=Outcome.FAILED, passed_on__gte=F("last_old_run"))
    )


def verdict_news(series: QuerySet[Series], week: Week, verdict: Verdict) -> QuerySet[Event]:
    """The series that are the week's news under this verdict. Each break, flake and fix is told once."""
    runs = _runs_until(week.last).filter(night__gte=week.first, failure__outage=None)
    slow_first = week.last - timedelta(SLOW_VERDICT_DAYS - 1)
    before = Coalesce(_last_event("series", week.before.last, "verdict"), Value(""))
    anew = ~Q(before=verdict) | Q(began_on__gte=week.first)
    if verdict == Verdict.NEW:
        return newly_failing(series, week).filter(verdict=verdict)
    if verdict == Verdict.BROKEN:
        return newly_failing(series, week).alias(before=before).filter(anew, verdict=verdict)
    recent = _recent(series, week, slow_first, (verdict,)).alias(before=before)
    if verdict == Verdict.FLAKY:
        failed = Exists(runs.filter(outcome__in=FAILING))
        return recent.filter(failed).exclude(before__in=(Verdict.FLAKY, Verdict.BROKEN))
    if verdict == Verdict.RECOVERED:
        latest = _first(runs.order_by("-night", "-run__started_at", "-run"), "outcome")
        return recent.alias(latest=latest).filter(anew, latest=Outcome.PASSED)
    return recent.none()


def _recent(
    series: QuerySet[Series], week: Week, first: date, verdicts: tuple[Verdict, ...]
) -> QuerySet[Any]:
    """The verdicts that began from `first` on or in the last runs, unless the test was inactive since."""
    runs = _runs_until(week.last)
    old_runs = (runs[RECENT_RUNS:], runs.filter(night__lt=first))
    paused = Event.objects.filter(
        series=OuterRef("series"),
        verdict=Verdict.INACTIVE,
        known_on__gt=OuterRef("began_on"),
        known_on__lte=week.last,
    )
    return (
        verdicts_as_of(series, week.last)
        .filter(verdict__in=verdicts)
        .alias(last_old_run=Least(*(Coalesce(_first(each, "night"), Value(date.min)) for each in old_runs)))
        .filter(~Exists(paused), began_on__gt=F("last_old_run"))
    )


def _runs_until(night: date) -> QuerySet[Result]:
    """The passes and failures of the outer query's series, the latest first."""
    results = Result.objects.filter(series=OuterRef("series"), night__lte=night, outcome__in=COUNTED)
    return results.order_by("-night")


def _first(results: QuerySet[Result], wanted: str) -> Subquery:
    return Subquery(results.values(wanted)[:1])


def verdict_totals(series: QuerySet[Series], night: date) -> Counter[Verdict]:
    """How many series had each verdict after that night. Healthy and inactive ones are left out."""
    events = verdicts_as_of(series, night).exclude(verdict__in=(Verdict.HEALTHY, Verdict.INACTIVE))
    return Counter(
        {Verdict(name): count for name, count in events.values_list("verdict").annotate(Count("pk"))}
    )


def verdict_changes(events: QuerySet[Event], last: date) -> list[VerdictChange]:
    """Events that hold verdicts as of the night `last`, with their counts brought up to that night."""
    rows: list[Any] = list(
        events.annotate(test=F("series__test"))
        .order_by("series")
        .values_list(
            *("series", "test", "verdict", "began_on", "known_on"),
            *("failures", "runs", "earlier_failures", "earlier_runs"),
            named=True,
        )
    )
    later = _rates_after({each.series: each.known_on for each in rows}, last)
    return [
        VerdictChange(
            each.series,
            each.test,
            Verdict(each.verdict),
            each.began_on,
            present=Rate(each.failures, each.runs) + later[each.series],
            before=Rate(each.earlier_failures, each.earlier_runs),
        )
        for each in rows
    ]


def _last_event(series_field: str, night: date, wanted: str) -> Subquery:
    events = Event.objects.filter(series=OuterRef(series_field), known_on__lte=night)
    return Subquery(events.order_by("-known_on").values(wanted)[:1])


def _rates_after(known_on: Mapping[int, date], last: date) -> dict[int, Rate]:
    """Each series' results after the night of its event, which that event's counts do not have yet."""
    rates: dict[int, Rate] = defaultdict(Rate)
    results = Result.objects.filter(night__lte=last, outcome__in=COUNTED, failure__outage=None)
    for ids in in_batches(known_on):
        later = results.filter(series__in=ids, night__gt=min(known_on[pk] for pk in ids))
        for series, night, outcome in later.values_list("series", "night", "outcome"):
            if night > known_on[series]:
                rates[series] += Rate(int(outcome in FAILING), 1)
    return rates
