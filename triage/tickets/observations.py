"""Reads the results that bear on a ticket out of the database."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from django.db.models import Count, Max, Min, Q, QuerySet, TextField
from django.db.models.functions import Cast, Coalesce

from triage.classify import Category
from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.endings import Occurrence, endings, shares_a_cause
from triage.figures.freshness import is_retired
from triage.figures.nights import latest_nights
from triage.models import Failure, Result, Run, Signature, SuiteNight, Variant
from triage.reported.outcomes import Outcome
from triage.stats.stopping import NIGHTS_BEFORE
from triage.teaching.similarity import TitleIndex
from triage.tickets.scopes import LinkScope
from triage.tickets.verification import OLD_RUNS, Observation, Seen

# An outage can fail thousands of tests. All their failures count, but passes are read for this many.
FOLLOWED_TESTS = 100
# Enough for the old rate of a test that runs on every third night.
NIGHTS_BACK = 3 * OLD_RUNS
# An error with no category is taken for a rewording of another if their titles are this alike, from 0 to 1.
REWORDED_SIMILARITY = 0.5

# A build takes its commit when it is queued, which can be hours before it starts.
BEGAN = Coalesce("run__queued_at", "run__started_at")
# Read as text, because Django's own conversion of dates would be half of the time.
WHEN = (Cast(BEGAN, TextField()), Cast("night", TextField()))
SEEN: dict[int, Seen] = {
    Outcome.PASSED: Seen.PASS,
    Outcome.SKIPPED: Seen.SKIP,
    Outcome.INTERRUPTED: Seen.INTERRUPTION,
}


class OtherFailure(NamedTuple):
    own_last_night: date
    signature: Signature | None  # if most of the tests had the same
    own_is_gone: bool


class _Failure(NamedTuple):
    result: int | None
    test: int | None
    suite: str
    began: datetime
    night: date


def own_failures(scopes: Sequence[LinkScope]) -> QuerySet[Failure]:
    """An outage's failures count against a ticket for their signature, but not against one for a test."""
    conditions = [
        scope.condition() & (Q() if scope.signature_id else Q(outage=None)) for scope in _joined(scopes)
    ]
    return Failure.objects.so_far().filter(reduce(or_, conditions))


def observe(
    scopes: Sequence[LinkScope], variant: Variant, fixed_at: datetime | None = None
) -> list[Observation]:
    """From some months before the last failure (before the fix, if there is one) until now."""
    own = own_failures(scopes).filter(variant=variant)
    before_fix = own.alias(began=BEGAN).filter(began__lt=fixed_at) if fixed_at else own
    last = before_fix.order_by("-night").values_list("night", flat=True).first()
    nights = latest_nights(variant.project, NIGHTS_BACK + 1, last, variant=variant)
    since = nights[0] if len(nights) > NIGHTS_BACK else date.min
    if fixed_at:
        since = min(since, fixed_at.date() - timedelta(days=2))
    rows = own.filter(night__gte=since).values_list("result", "test", "suite", *WHEN)
    failures = [_Failure(result, test, suite, *_parsed(*when)) for result, test, suite, *when in rows]
    counts = Counter(failure.test for failure in failures if failure.test)
    named = sorted({test_id for scope in scopes for test_id in scope.test_ids})
    followed = {test for test, _ in counts.most_common(FOLLOWED_TESTS)} or set(named[:FOLLOWED_TESTS])
    others = dict(
        sorted((each.night, each.began) for each in failures if each.test and each.test not in followed)
    )
    return [
        *_of_tests(followed, variant, since, {failure.result for failure in failures}),
        *_of_runs([failure for failure in failures if not failure.test], variant, since),
        *(Observation(None, began, night, Seen.FAILURE) for night, began in others.items()),
    ]


def has_retired(observations: Sequence[Observation], latest: date | None) -> bool:
    """Whether these tests no longer run, as of the project's latest night."""
    return is_retired(sorted({each.night for each in observations}), latest)


def other_failure_since(
    scopes: Sequence[LinkScope], variant: Variant, observations: Sequence[Observation]
) -> OtherFailure | None:
    """Whether the ticket's tests went on to fail another way, at once or after some clean runs.

    Once they no longer do, their clean runs count as usual.
    """
    failed = [each.night for each in observations if each.seen == Seen.FAILURE]
    recent = sorted({each.night for each in observations})[-RECENT_NIGHTS:]
    lately = [each for each in observations if each.night >= recent[0]]
    if not failed or not any(each.seen == Seen.OTHER_FAILURE and each.night > max(failed) for each in lately):
        return None
    last = max(failed)
    first = latest_nights(variant.project, NIGHTS_BEFORE, last)[0]
    own = own_failures(scopes).filter(variant=variant, night__gte=first)
    group = [Occurrence(*row) for row in own.values_list("night", "series", "variant", "signature")]
    ending = endings(variant.project, {variant: group})[variant]
    if successor := ending.followed_by:
        goes_on = successor.failures.so_far().filter(series__in=own.values("series"), night__gte=recent[0])
        if goes_on.exists():
            return OtherFailure(last, successor, ending.gone)
    elif ending.fails_otherwise and not any(each.seen == Seen.PASS for each in lately):
        return OtherFailure(last, None, ending.gone)
    rewording = _rewording(own, last, recent[0])
    return OtherFailure(last, rewording, ending.gone) if rewording else None


def _rewording(own: QuerySet[Failure], last: date, lately: date) -> Signature | None:
    """A new error that is like the old, and that the same tests have had on several nights and lately."""
    later = Failure.objects.so_far().filter(series__in=own.values("series"), night__gt=last, outage=None)
    spans = later.values("signature").annotate(nights=Count("night", distinct=True), latest=Max("night"))
    repeated = [each["signature"] for each in spans if each["nights"] > 1 and each["latest"] >= lately]
    old = list(Signature.objects.filter(pk__in=own.values("signature")))
    titles = TitleIndex([each.title for each in old])
    for new in Signature.objects.filter(pk__in=repeated, first_seen__gt=last).order_by(
        "-failure_count", "pk"
    ):
        if shares_a_cause(new, old):
            return new
        for index, similarity in titles.most_like(new.title):
            if similarity >= REWORDED_SIMILARITY and Category.UNKNOWN in (new.category, old[index].category):
                return new
    return None


def _joined(scopes: Sequence[LinkScope]) -> list[LinkScope]:
    """One scope for all the tests of a signature, as SQLite refuses a condition with a thousand parts."""
    tests: dict[LinkScope, set[int]] = defaultdict(set)
    for scope in scopes:
        if scope.test_ids:
            tests[replace(scope, test_ids=frozenset())] |= scope.test_ids
    whole = [scope for scope in scopes if not scope.test_ids]
    return whole + [replace(scope, test_ids=frozenset(ids)) for scope, ids in tests.items()]


def _of_tests(tests: set[int], variant: Variant, since: date, own: set[int | None]) -> Iterator[Observation]:
    series = variant.series.filter(test__in=tests)
    results = Result.objects.filter(series__in=series, night__range=(since, variant.project.counted_until))
    for pk, test, outcome, began, night in results.values_list("pk", "series__test", "outcome", *WHEN):
        seen = Seen.FAILURE if pk in own else SEEN.get(outcome, Seen.OTHER_FAILURE)
        yield Observation(test, *_parsed(began, night), seen)


@lru_cache(maxsize=10_000)
def _parsed(began: str, night: str) -> tuple[datetime, date]:
    return datetime.fromisoformat(began).replace(tzinfo=UTC), date.fromisoformat(night)


def _of_runs(own: list[_Failure], variant: Variant, since: date) -> Iterator[Observation]:
    """A failure of the run has no test to pass. A night without one in its suite stands in."""
    place = {
        "project": variant.project_id,
        "variant": variant,
        "night__range": (since, variant.project.counted_until),
    }
    for suite in {failure.suite for failure in own}:
        failed = {failure.night: failure.began for failure in own if failure.suite == suite}
        others = set(Failure.objects.filter(**place, suite=suite, test=None).values_list("night", flat=True))
        ran = set(SuiteNight.objects.filter(**place, suite=suite).values_list("night", flat=True))
        starts = Run.objects.filter(**place).values_list("night").annotate(Min("started_at"))
        for night, began in starts:
            if night in failed:
                yield Observation(suite, failed[night], night, Seen.FAILURE)
            elif night in others:
                yield Observation(suite, began, night, Seen.OTHER_FAILURE)
            elif night in ran or not ran:  # a CI job's name is often no suite of any test
                yield Observation(suite, began, night, Seen.PASS)
