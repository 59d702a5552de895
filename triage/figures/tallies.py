"""Results added up: the counts behind every rate."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.db.models import Count, QuerySet, Sum, Value

from triage.models import Failure, Result, Run, RunFailure, Series
from triage.models.bulk import id_list
from triage.models.figures import IN_TOTALS
from triage.reported.outcomes import COUNTED, FAILING, Outcome
from triage.stats.rates import Rate


@dataclass(slots=True)
class Tally:
    """The results of some tests in a night, a week or a month."""

    runs: int = 0
    skips: int = 0
    by_category: dict[str, int] = field(default_factory=dict)  # the failures
    in_outage: dict[str, int] = field(default_factory=dict)  # those of them that belong to an outage

    @property
    def rate(self) -> Rate:
        failures = sum(self.by_category.values())
        # A new run may be counted between the query for runs and the query for failures.
        return Rate(failures, max(failures, self.runs))

    @property
    def categories(self) -> list[tuple[str, int]]:
        """The commonest first."""
        return sorted(self.by_category.items(), key=lambda item: (-item[1], item[0]))

    def add_failures(self, category: str, in_outage: bool, count: int) -> None:
        for counts in (self.by_category, self.in_outage) if in_outage else (self.by_category,):
            counts[category] = counts.get(category, 0) + count

    def without_outages(self) -> "Tally":
        rest = Counter(self.by_category) - Counter(self.in_outage)
        return Tally(self.rate.without(sum(self.in_outage.values())).runs, self.skips, rest)

    def only(self, category: str) -> "Tally":
        """One category's failures, out of all the runs."""
        return Tally(self.runs, self.skips, {name: n for name, n in self.categories if name == category})


def total(tallies: Iterable[Tally]) -> Tally:
    whole = Tally()
    for each in tallies:
        whole.runs += each.runs
        whole.skips += each.skips
        for counts, more in ((whole.by_category, each.by_category), (whole.in_outage, each.in_outage)):
            for category, count in more.items():
                counts[category] = counts.get(category, 0) + count
    return whole


def load_tallies(
    counts: QuerySet[Any], categories: QuerySet[Any], *by: str, split: bool = True
) -> dict[tuple[Any, ...], Tally]:
    """Adds up rows of a `Counts` model and of a `CategoryCount` model, grouped by some of their columns.

    Without `split`, all failures are under one category with no name, which takes far fewer rows.
    """
    found: dict[tuple[Any, ...], Tally] = defaultdict(Tally)
    for row in counts.values_list(*by).annotate(Sum("runs"), Sum("skips")):
        found[row[:-2]] = Tally(*row[-2:])
    category = "category" if split else Value("")
    for row in categories.values_list(*by, category, "in_outage").annotate(Sum("failures")):
        found[row[:-3]].add_failures(*row[-3:])
    return found


def nightly_tallies(
    nights: list[date], counted: QuerySet[Any], failures: QuerySet[Failure]
) -> dict[date, Tally]:
    """The runs come from `counted`, which is either SuiteNight rows or some Series."""
    runs: QuerySet[Any, Any]
    if counted.model is Series:
        results = Result.objects.filter(IN_TOTALS, series__in=counted, outcome__in=COUNTED)
        runs = results.values_list("night").annotate(Count("pk"))
    else:
        runs = counted.values_list("night").annotate(Sum("runs"))
    found = {night: Tally() for night in nights}
    for night, count in runs.filter(night__range=(nights[0], nights[-1])):
        found[night].runs = count
    groups = failures.exclude(test=None).values_list("night", "category", "outage").annotate(Count("pk"))
    for night, category, outage, count in groups:
        found[night].add_failures(category, bool(outage), count)
    return found


@dataclass
class OutcomeCounts:
    """How some results ended, and how many failures of the run came with them."""

    outcomes: Counter[Outcome] = field(default_factory=Counter)
    run_failures: int = 0

    @property
    def rate(self) -> Rate:
        return Rate(*(sum(self.outcomes[each] for each in part) for part in (FAILING, COUNTED)))

    @property
    def counts(self) -> dict[str, int]:
        return {outcome.name.lower(): self.outcomes[outcome] for outcome in Outcome}


def outcomes_by_run(runs: Iterable[Run]) -> dict[int, OutcomeCounts]:
    found: dict[int, OutcomeCounts] = defaultdict(OutcomeCounts)
    results = Result.objects.filter(IN_TOTALS, run__in=runs)
    for run, outcome, count in results.values_list("run", "outcome").annotate(Count("pk")):
        found[run].outcomes[Outcome(outcome)] = count
    for run in RunFailure.objects.filter(run__in=runs).values_list("run", flat=True):
        found[run].run_failures += 1
    return found


def outcomes_of(runs: Iterable[Run]) -> OutcomeCounts:
    """Of any number of runs together."""
    ids = id_list(run.pk for run in runs)
    counts = Result.objects.filter(IN_TOTALS, run__in=ids).values_list("outcome").annotate(Count("pk"))
    outcomes = Counter({Outcome(outcome): count for outcome, count in counts})
    return OutcomeCounts(outcomes, RunFailure.objects.filter(run__in=ids).count())
