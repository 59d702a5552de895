"""Reads two nights side by side."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Case, Min, OuterRef, Q, QuerySet, Subquery, When

from triage.figures.result_changes import WORST_FIRST, ResultChange, change_between
from triage.models import Failure, Project, Result, Series
from triage.models.bulk import id_list, in_batches
from triage.reported.outcomes import COUNTED, Outcome

Pair = tuple[date, date]


class Side(NamedTuple):
    """One test in one variant on one of the nights."""

    outcome: Outcome | None
    failure: Failure | None


class Step(NamedTuple):
    series: Series
    before: Side
    after: Side
    change: ResultChange | None


class CommitRange(NamedTuple):
    variants: list[str]
    # Each night's commits, in the order in which its runs began.
    before: tuple[str, ...]
    after: tuple[str, ...]


def changed_tests(project: Project, pair: Pair) -> dict[ResultChange, list[int]]:
    """Ids of tests, by suite and name. One whose variants changed in different ways is under each."""
    passed = WORST_FIRST.index(Outcome.PASSED)
    worst = _worst(Result.objects.filter(run__in=project.runs.filter(night__in=pair)), pair)
    rows = list(worst.exclude(before=passed, after=passed))
    # A Go parent that only its subtest failed is left to that subtest.
    parents = set(project.failures.filter(night__in=pair, inherited=True).values_list("series", "night"))
    changes = {
        series: change
        for series, change in _changes(rows, pair).items()
        if change and (series, pair[0 if change is ResultChange.FIXED else 1]) not in parents
    }
    tests: dict[ResultChange, dict[int, None]] = {change: {} for change in ResultChange}
    named = Series.objects.values_list("test__suite", "test__name", "test", "pk")
    for *_, test, series in sorted(
        row for batch in in_batches(changes) for row in named.filter(pk__in=batch)
    ):
        tests[changes[series]][test] = None
    return {change: list(ids) for change, ids in tests.items()}


def steps_of(project: Project, tests: Collection[int], pair: Pair) -> dict[int, list[Step]]:
    """By test, for each variant in which it has a result on either night."""
    series = project.series.filter(test__in=tests).select_related("test", "variant").in_bulk()
    failing = Failure.objects.filter(test__in=tests, night__in=pair).select_related("signature")
    # Later rows replace earlier ones, so a night keeps its first failure that no retry saved.
    failing = failing.alias(outright=Q(result__outcome=Outcome.FAILED)).order_by("outright", "-pk")
    failures = {(failure.series_id, failure.night): failure for failure in failing}
    rows = list(_worst(Result.objects.filter(series__in=series, night__in=pair), pair))
    steps, changes = defaultdict(list), _changes(rows, pair)
    for pk, *places in rows:
        before, after = (
            Side(_outcome(place), failures.get((pk, night)))
            for place, night in zip(places, pair, strict=True)
        )
        steps[series[pk].test_id].append(Step(series[pk], before, after, changes[pk]))
    return steps


def commit_ranges(project: Project, pair: Pair) -> list[CommitRange]:
    """Variants that ran the same commits share a range."""
    runs = (
        project.runs.filter(night__in=pair).exclude(commit="").order_by("variant__name", "started_at", "pk")
    )
    commits: dict[str, dict[date, list[str]]] = defaultdict(lambda: defaultdict(list))
    for variant, night, commit in runs.values_list("variant__name", "night", "commit"):
        commits[variant][night].append(commit)
    sharing = defaultdict(list)
    for variant, by_night in commits.items():
        sharing[_distinct(by_night[pair[0]]), _distinct(by_night[pair[1]])].append(variant)
    return [CommitRange(variants, *ends) for ends, variants in sharing.items()]


def _changes(rows: Sequence[Any], pair: Pair) -> dict[int, ResultChange | None]:
    """By series. One that had no pass or failure on the earlier night is judged by its last before that."""
    sides = {series: (_outcome(before), _outcome(after)) for series, before, after in rows}
    unknown = [
        pk for pk, (before, after) in sides.items() if after is Outcome.FAILED and before not in COUNTED
    ]
    earlier = Result.objects.filter(series=OuterRef("pk"), night__lt=pair[0], outcome__in=COUNTED)
    last = Subquery(earlier.order_by("-night", "-run__started_at").values("outcome")[:1])
    were_failing = Series.objects.alias(last=last).filter(pk__in=id_list(unknown), last=Outcome.FAILED)
    sides |= dict.fromkeys(were_failing.values_list("pk", flat=True), (Outcome.FAILED, Outcome.FAILED))
    return {series: change_between(*each) for series, each in sides.items()}


def _worst(results: QuerySet[Result], pair: Pair) -> QuerySet[Any, Any]:
    """Each series, and the place in WORST_FIRST of its worst result on either night, or the next for none."""

    def on(night: date) -> Min:
        places = (When(night=night, outcome=each, then=place) for place, each in enumerate(WORST_FIRST))
        return Min(Case(*places, default=len(WORST_FIRST)))

    return results.values_list("series").annotate(before=on(pair[0]), after=on(pair[1]))


def _outcome(place: int) -> Outcome | None:
    return WORST_FIRST[place] if place < len(WORST_FIRST) else None


def _distinct(commits: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(commits))
