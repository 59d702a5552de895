"""What differed between good runs and bad runs: the commit, and attributes such as versions.

Each test's good run is compared with its own bad run, so a night may be any number of runs and variants.
One comparison takes at most four queries, however many tests, runs and variants it covers.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery

from triage.figures.outages import OutageState, outage_states
from triage.lib.tables import column_name
from triage.lib.wording import short_commit, some_of
from triage.models import Outage, Result, Run, Series
from triage.models.bulk import id_list
from triage.reported.attributes import COMMIT
from triage.reported.outcomes import COUNTED, FAILING, Outcome
from triage.stats.verdict_names import Verdict

MOST_SERIES = 100  # a larger set is sampled
NEARBY_TIME = timedelta(weeks=16)
NEARBY_RUNS = 10  # on each side of the change
FEWEST_NIGHTS = 4  # with fewer, every run is looked at, and not only each night's last
ALWAYS, OFTEN = 0.9, 1 / 3  # shares of the steps from one run to the next
TROUBLED = (Verdict.NEW, Verdict.FLAKY, Verdict.BROKEN)

Values = dict[str, tuple[str, str]]  # a run's names and values, by the name without case or punctuation


class AttributeChange(NamedTuple):
    name: str
    before: str
    after: str

    @property
    def shown(self) -> tuple[str, str]:
        """Both values, with a commit's hash shortened."""
        shorten = short_commit if self.name == COMMIT else str
        return shorten(self.before), shorten(self.after)

    def __str__(self) -> str:
        return "{} went from {} to {}".format(self.name, *self.shown)


class StartAndEnd(NamedTuple):
    start: list[AttributeChange]
    end: list[AttributeChange]  # empty until the tests pass again


class RunPair(NamedTuple):
    """One series' runs on either side of a change, by their ids."""

    series: int
    before: int | None
    after: int | None


def changes_at_break(series_ids: Iterable[int], night: date) -> list[AttributeChange]:
    """Between each series' first failure from this night on, and its last pass before that."""
    failures = _results(night__gte=night, outcome__in=FAILING)
    return changes_between(_pairs_ending_at(_sample(series_ids), failures, _results(outcome=Outcome.PASSED)))


def changes_at_recovery(series_ids: Iterable[int], night: date) -> list[AttributeChange]:
    """Between each series' last failure up to this night, and its first pass after that."""
    failures = _results(night__lte=night, outcome__in=FAILING)
    return changes_between(
        _pairs_starting_at(_sample(series_ids), failures, _results(outcome=Outcome.PASSED))
    )


def series_changes(series: Series) -> StartAndEnd:
    """For its present trouble, or for the trouble from which it has recovered."""
    if series.verdict != Verdict.RECOVERED or not series.since:
        return StartAndEnd(
            changes_between([RunPair(series.pk, series.last_good_run_id, series.first_bad_run_id)]), []
        )
    trouble = series.events.filter(verdict__in=TROUBLED, began_on__lte=series.since).order_by("-known_on")
    pairs = [RunPair(*row) for row in trouble.values_list("series", "last_good_run", "first_bad_run")[:1]]
    return StartAndEnd(changes_between(pairs), changes_at_recovery([series.pk], series.since))


def outage_changes(outage: Outage, state: OutageState | None = None) -> StartAndEnd:
    """Only tests that passed just before it, or just after it, show what changed.

    It has an end once it is over: as of `state`, or else now.
    """
    first = outage.failures.filter(night=outage.first_night).exclude(series=None)
    series = _sample(first.values_list("series", flat=True))
    failures = _results(night__range=(outage.first_night, outage.last_night), failure__outage=outage)
    others = _results(outcome__in=COUNTED)
    start = changes_between(_pairs_ending_at(series, failures, others))
    if not (state or outage_states(outage.project, [outage])[0]).ended_on:
        return StartAndEnd(start, [])
    return StartAndEnd(start, changes_between(_pairs_starting_at(series, failures, others)))


def changes_between(pairs: Iterable[RunPair]) -> list[AttributeChange]:
    """What differs in most of a variant's pairs: the commit, and then the rarest changes first.

    An attribute is left out if either run lacks it, or if it changes all the time in the runs nearby.
    """
    whole = sorted(pair for pair in pairs if pair.before and pair.after)
    runs = _runs(run for pair in whole for run in (pair.before, pair.after))
    by_variant = defaultdict(list)
    for pair in whole:
        if pair.before in runs and pair.after in runs:  # an event may name a run that has just been removed
            by_variant[runs[pair.after].variant].append(pair)
    # Each variant's oldest series stands for it, as that has the most runs nearby.
    found = {
        own[0]: changes
        for own in by_variant.values()
        if (changes := _commonest([(runs[each.before].values, runs[each.after].values) for each in own]))
    }
    nearby = _nearby_values({pair.series: runs[pair.after].night for pair in found})
    ranks: dict[AttributeChange, float] = {}
    for pair, changes in found.items():
        for change in changes:
            key = column_name(change.name)
            history = [values[key][1] for values in nearby[pair.series] if key in values]
            if key == COMMIT:
                ranks[change] = -1
            elif not _always_changing(history):
                ranks[change] = _share_changed(history)
    return sorted(ranks, key=lambda change: (ranks[change], change))


def in_words(changes: Sequence[AttributeChange], most: int = 4) -> str:
    """Such as "commit went from 1a2b to 3c4d and region went from us to eu"."""
    return some_of([str(change) for change in changes], most)


def _sample(series_ids: Iterable[int]) -> QuerySet[Series]:
    ids = sorted(set(series_ids))
    return Series.objects.filter(pk__in=ids[:: len(ids) // MOST_SERIES + 1])


def _results(**conditions: Any) -> QuerySet[Result]:
    return Result.objects.filter(series=OuterRef("pk"), **conditions)


def _pairs_ending_at(
    series: QuerySet[Series], failures: QuerySet[Result], others: QuerySet[Result]
) -> list[RunPair]:
    """The first of the failures, and the last of the others before it, if that passed."""
    earlier = others.filter(night__lte=OuterRef("edge_night"), run__started_at__lt=OuterRef("edge_start"))
    rows = _beside(series, failures.order_by("night", "run__started_at"), earlier, "-")
    return [RunPair(pk, good, bad) for pk, bad, good in rows]


def _pairs_starting_at(
    series: QuerySet[Series], failures: QuerySet[Result], others: QuerySet[Result]
) -> list[RunPair]:
    """The last of the failures, and the first of the others after it, if that passed."""
    later = others.filter(night__gte=OuterRef("edge_night"), run__started_at__gt=OuterRef("edge_start"))
    return [
        RunPair(*row) for row in _beside(series, failures.order_by("-night", "-run__started_at"), later, "")
    ]


def _beside(
    series: QuerySet[Series], failures: QuerySet[Result], others: QuerySet[Result], direction: str
) -> list[tuple[int, int, int]]:
    """Each series, with the runs of its first failure and of the nearest other result, where that passed."""
    others = others.order_by(f"{direction}night", f"{direction}run__started_at")
    rows = (
        series.alias(edge_night=_first(failures, "night"), edge_start=_first(failures, "run__started_at"))
        .annotate(bad=_first(failures, "run"), good=_first(others, "run"), outcome=_first(others, "outcome"))
        .values_list("pk", "bad", "good", "outcome")
    )
    return [(pk, bad, good) for pk, bad, good, outcome in rows if outcome == Outcome.PASSED]


def _first(results: QuerySet[Result], column: str) -> Subquery:
    return Subquery(results.values(column)[:1])


class _RunValues(NamedTuple):
    variant: int
    night: date
    values: Values


def _runs(ids: Iterable[int | None]) -> dict[int | None, _RunValues]:
    if not (wanted := set(filter(None, ids))):
        return {}
    rows = Run.objects.filter(pk__in=id_list(wanted)).values_list(
        "pk", "variant", "night", "commit", "attributes"
    )
    return {
        pk: _RunValues(
            variant,
            night,
            {
                column_name(name): (name, value)
                for name, value in [*attributes.items(), (COMMIT, commit)]
                if value
            },
        )
        for pk, variant, night, commit, attributes in rows
    }


def _commonest(pairs: Sequence[tuple[Values, Values]]) -> list[AttributeChange]:
    """For each name that differs in at least half of the pairs that have it, the commonest difference."""
    seen: dict[str, list[AttributeChange]] = defaultdict(list)
    for before, after in pairs:
        for key in before.keys() & after.keys():
            seen[key].append(AttributeChange(after[key][0], before[key][1], after[key][1]))
    changes = []
    for every in seen.values():
        differing = Counter(each for each in every if each.before != each.after)
        if 2 * differing.total() >= len(every):
            changes.append(differing.most_common(1)[0][0])
    return changes


def _nearby_values(nights: dict[int, date]) -> dict[int, list[Values]]:
    """For each series, its runs around its night, oldest first."""
    if not nights:
        return {}
    spans = (
        Q(series=pk, night__range=(night - NEARBY_TIME, night + NEARBY_TIME)) for pk, night in nights.items()
    )
    results = Result.objects.filter(Q(*spans, _connector=Q.OR)).order_by("night", "run__started_at")
    by_series = defaultdict(list)
    for series, night, run in results.values_list("series", "night", "run"):
        by_series[series].append((night, run))
    for series, own in by_series.items():
        # One run a night, so that a value shared by all of a night's runs, such as a date, is seen to change.
        nightly = list(dict(own).items())
        own = nightly if len(nightly) >= FEWEST_NIGHTS else own
        middle = bisect_left(own, nights[series], key=lambda each: each[0])
        by_series[series] = own[max(0, middle - NEARBY_RUNS) : middle + NEARBY_RUNS]
    runs = _runs(run for own in by_series.values() for _, run in own)
    return {series: [runs[run].values for _, run in by_series[series]] for series in nights}


def _share_changed(history: Sequence[str]) -> float:
    return sum(one != other for one, other in pairwise(history)) / max(1, len(history) - 1)


def _always_changing(history: Sequence[str]) -> bool:
    """Like a build number, or like a host from a pool, which keeps going back to earlier values."""
    returns = sum(one != other for one, other in pairwise(history)) - (len(set(history)) - 1)
    return len(history) > 2 and _share_changed(history) >= (OFTEN if returns >= 2 else ALWAYS)
