"""Monthly rates split between the code and the environment, and the nights that had a regression."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date

from django.db.models import Count, Exists, F, OuterRef, QuerySet

from triage.classify.categories import Category
from triage.figures.monthly import Months
from triage.figures.months import MonthRange
from triage.figures.tallies import Tally
from triage.lib.dates import month_of
from triage.models import Event, EventKind, Failure, Project
from triage.models.faults import RUNNERS_LIMIT, Fault
from triage.stats.rates import Rate
from triage.stats.verdict_names import Verdict

Split = dict[Fault, Rate]  # both are out of all the runs


def split_of(project: Project, tally: Tally, at_runners_limit: int) -> Split:
    """A tally knows no causes, so it must be told how many of its time-outs are the runner's."""
    counts: Counter[Fault] = Counter()
    for category, count in tally.by_category.items():
        apart = min(at_runners_limit, count) if category == Category.TIMEOUT else 0
        counts[project.fault_of(category)] += count - apart
        counts[project.fault_of(category, RUNNERS_LIMIT)] += apart
    return {fault: Rate(counts[fault], tally.rate.runs) for fault in Fault}


def at_runners_limit(failures: QuerySet[Failure]) -> QuerySet[Failure]:
    """Those that are in rates."""
    return failures.filter(category=Category.TIMEOUT, cause=RUNNERS_LIMIT, inherited=False).exclude(test=None)


def monthly_split(project: Project, months: Months, failures: QuerySet[Failure]) -> dict[date, Split]:
    """`failures` must be narrowed as `months` is, but for the dates."""
    span = MonthRange(min(months), max(months))
    by_night = at_runners_limit(failures).filter(night__range=span.nights).values_list("night")
    apart = _by_month(dict(by_night.annotate(Count("pk"))))
    return {start: split_of(project, tally, apart[start]) for start, tally in months.items()}


def monthly_calm(
    project: Project, span: MonthRange, failures: QuerySet[Failure], ran: Iterable[date]
) -> dict[date, Rate]:
    """For each month, how many of the nights in `ran` had no regression among `failures`."""
    nights, regressed = set(ran), regression_nights(project, span, failures)
    every, calm = (_by_month(dict.fromkeys(each, 1)) for each in (nights, nights - regressed))
    return {start: Rate(calm[start], every[start]) for start in span.months}


def regression_nights(project: Project, span: MonthRange, failures: QuerySet[Failure]) -> set[date]:
    """The nights on which lasting trouble began, by the code's fault.

    That is a test that went on to be broken or flaky or has failed ever since, an outage, or a new failure
    of the run. It goes by results alone, so a past night is judged as a recent one is.

    `failures` should have no dates: given a range, SQLite reads all of it to find one night's.
    """
    first, last = span.nights
    ours = failures.filter(project.faults_of_the_code, inherited=False)
    its_first_failure = ours.filter(
        test=OuterRef("series__test"), series=OuterRef("series"), night=OuterRef("began_on"), outage=None
    )
    got_worse = Event.objects.filter(Exists(its_first_failure), first_bad_run__isnull=False)
    lasted = got_worse.filter(
        project=project, verdict__in=(Verdict.BROKEN, Verdict.FLAKY), began_on=OuterRef("date")
    )
    # Most events are of new failures that soon passed, so these few are found through their series.
    still_new = got_worse.filter(
        series__in=project.series.filter(verdict=Verdict.NEW),
        verdict=Verdict.NEW,
        began_on=F("series__since"),
    )
    outages = Event.objects.filter(
        outage__in=project.outages.filter(first_night__range=(first, last)), kind=EventKind.OUTAGE_BEGAN
    ).select_related("outage__signature")
    its_start = failures.filter(outage=OuterRef("outage"), night=OuterRef("began_on"))
    of_runs = project.signatures.filter(first_seen__range=(first, last)).filter(
        Exists(ours.filter(signature=OuterRef("pk"), night=OuterRef("first_seen"), test=None))
    )
    return {
        *project.nights.filter(Exists(lasted), date__range=(first, last)).values_list("date", flat=True),
        *still_new.filter(began_on__range=(first, last)).values_list("began_on", flat=True),
        *(
            each.began_on
            for each in outages.filter(Exists(its_start))
            if each.outage
            and project.fault_of(each.outage.signature.category, each.outage.signature.cause) == Fault.CODE
        ),
        *filter(None, of_runs.values_list("first_seen", flat=True)),
    }


def _by_month(by_night: Mapping[date, int]) -> Counter[date]:
    counts: Counter[date] = Counter()
    for night, count in by_night.items():
        counts[month_of(night)] += count
    return counts
