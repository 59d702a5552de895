"""Failures that follow another test's in the same run, as when that test leaves something behind."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import comb
from typing import NamedTuple

from django.db.models import Count

from triage.classify.categories import Category
from triage.lib.wording import counted
from triage.models import Failure, Result, Signature, Test
from triage.models.bulk import id_list
from triage.models.projects import latest_night_of
from triage.reported.outcomes import COUNTED, FAILING
from triage.stats.rates import Rate

LATEST_RESULTS = 1000
LATEST_FAILURES = 40  # of each signature
MOST_SIGNATURES = 4
NEARLY_ALWAYS = 0.75
FEWEST_SPELLS = 3  # failures in a row are one spell, as two tests that are broken at once meet only once
NEARBY_RUNS = 5  # on each side of a failure
CHANCE = 0.001


class KnockOn(NamedTuple):
    signature: Signature
    after: Test
    when_failed: Rate  # this failure, in the runs in which the other test failed
    when_passed: Rate
    otherwise: int  # such failures in runs without a pass or failure of the other test, outside outages

    @property
    def reason(self) -> str:
        together = self.when_failed.failures
        rest = (
            f" Another {self.otherwise:,} came in runs that show nothing of that test."
            if self.otherwise
            else ""
        )
        return (
            f"This test failed this way in {together:,} of the {counted(self.when_failed.runs, 'run')} "
            f"in which {self.after} failed, and in {self.when_passed.failures or 'none'} "
            f"of the {self.when_passed.runs:,} in which it passed.{rest}"
        )


class _Result(NamedTuple):
    run: int
    pk: int
    failed: bool
    signature: int | None
    category: str | None


def knock_on_failures(test: Test) -> list[KnockOn]:
    """For each of the test's commonest signatures, the test whose failures it follows, if there is one."""
    own = _results_of(test.pk)
    counts = Counter(each.signature for each in own if each.signature)
    found = (_knock_on(test, own, signature) for signature, _ in counts.most_common(MOST_SIGNATURES))
    return [each for each in found if each]


def _knock_on(test: Test, own: Sequence[_Result], signature: int) -> KnockOn | None:
    if len(_spells(own, signature)) < FEWEST_SPELLS:
        return None
    # Two tests that fail with one signature share a cause, and neither follows the other.
    runs = [each.run for each in own if each.signature == signature][-LATEST_FAILURES:]
    others = Failure.objects.listed().filter(run__in=id_list(runs), outage=None).exclude(signature=signature)
    suspects = list(
        others.exclude(test=None)
        .exclude(test=test)
        .values_list("test")
        .annotate(shared=Count("run", distinct=True))
        .order_by("-shared", "test")
    )
    for suspect in _likeliest(suspects, len(runs), own):
        theirs = {each.run: each for each in _results_of(suspect)}
        both = [each for each in own if each.run in theirs]
        when_failed, when_passed = (
            _rate([each.signature == signature for each in both if theirs[each.run].failed is failed])
            for failed in (True, False)
        )
        failures = when_failed.failures + when_passed.failures
        if (
            when_failed.failures >= NEARLY_ALWAYS * failures > 0
            and len(suspects) * _chance(both, theirs, signature) <= CHANCE
            and _comes_second(both, theirs, signature)
        ):
            otherwise = sum(each.signature == signature for each in own) - failures
            found = Signature.objects.get(pk=signature), Test.objects.get(pk=suspect)
            return KnockOn(*found, when_failed, when_passed, otherwise)
    return None


def _likeliest(suspects: Sequence[tuple[int, int]], failures: int, own: Sequence[_Result]) -> list[int]:
    """Those that failed in most of the same runs, and least in others. So broken tests come last."""
    shared = {test: count for test, count in suspects if count >= NEARLY_ALWAYS * failures}
    in_all = Failure.objects.filter(test__in=id_list(shared), run__in=id_list(each.run for each in own))
    totals = dict(in_all.values_list("test").annotate(Count("pk"))) if shared else {}
    return sorted(shared, key=lambda test: -(shared[test] ** 2) / totals[test])[:2]


def _results_of(test_id: int) -> list[_Result]:
    """Its latest passes and failures outside outages, in each variant from the oldest on."""
    results = Result.objects.filter(
        series__test=test_id,
        outcome__in=COUNTED,
        failure__outage=None,
        night__lte=latest_night_of("series__project"),
    )
    columns = ("series", "run", "pk", "outcome", "inherited", "failure__signature", "failure__category")
    rows = list(results.order_by("-night", "-run__started_at").values_list(*columns)[:LATEST_RESULTS])
    rows.reverse()
    rows.sort(key=lambda row: row[0])
    return [
        _Result(run, pk, outcome in FAILING, None if inherited else signature, category)
        for _, run, pk, outcome, inherited, signature, category in rows
    ]


def _rate(failed: Sequence[bool]) -> Rate:
    return Rate(sum(failed), len(failed))


def _spells(results: Sequence[_Result], signature: int) -> list[list[int]]:
    """The places of the failures with this signature, grouped where they are in a row."""
    groups = groupby(range(len(results)), lambda place: results[place].signature == signature)
    return [list(places) for failed, places in groups if failed]


def _chance(own: Sequence[_Result], theirs: dict[int, _Result], signature: int) -> float:
    """How likely the other test is to meet so many spells, given its failures in the runs around them.

    This is Fisher's exact test. Only nearby runs count, as both tests may have had a bad month.
    """
    spells = _spells(own, signature)
    nearby = {
        place
        for spell in spells
        for place in range(max(0, spell[0] - NEARBY_RUNS), min(len(own), spell[-1] + NEARBY_RUNS + 1))
        if own[place].signature != signature
    }
    met = sum(theirs[own[spell[0]].run].failed for spell in spells)
    failed, total = met + sum(theirs[own[place].run].failed for place in nearby), len(spells) + len(nearby)
    draws = (comb(failed, k) * comb(total - failed, len(spells) - k) for k in range(met, len(spells) + 1))
    return sum(draws) / comb(total, len(spells))


def _comes_second(own: Sequence[_Result], theirs: dict[int, _Result], signature: int) -> bool:
    """Reports seldom say when each test ran, so the direction is read from the failures.

    The second test has one signature, whichever the first has. If that does not tell them apart, a
    conflict such as "already exists" comes second, or else the test that the report lists later.
    """
    pairs = [
        (each, theirs[each.run]) for each in own if each.signature == signature and theirs[each.run].failed
    ]
    reverse = max(_explained(own, theirs), default=0)
    if reverse != len(pairs):
        return reverse < len(pairs)
    mine, other = pairs[-1]
    return (mine.category == Category.CONFLICT, mine.pk) > (other.category == Category.CONFLICT, other.pk)


def _explained(own: Sequence[_Result], theirs: dict[int, _Result]) -> Iterator[int]:
    """The reverse reading: how many failures of each of their signatures would follow this test."""
    beside = defaultdict(list)
    for each in own:
        if signature := theirs[each.run].signature:
            beside[signature].append(each.failed)
    return (sum(failed) for failed in beside.values() if sum(failed) >= NEARLY_ALWAYS * len(failed))
