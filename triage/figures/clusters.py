"""Tests of one suite that broke together. They are found afresh from a bounded number of nights."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from django.db.models import Sum

from triage.figures.nights import counted_nights, latest_nights
from triage.figures.recent_results import RecentResult, passes_at_end, recent_results
from triage.figures.remembered import remembered
from triage.figures.window import WINDOW_NIGHTS, VariantSuite
from triage.lib.errors import BadInput
from triage.lib.wording import counted
from triage.models import Project, Series, SignatureNight, SuiteNight
from triage.models.bulk import DAY, in_batches
from triage.stats.clusters import HISTORY_NIGHTS, PASSES_BEFORE, SuiteHistory, find_clusters
from triage.stats.verdict_names import Verdict


class Member(NamedTuple):
    """One test of a cluster, in one variant."""

    series_id: int
    test_id: int
    name: str
    variant_id: int
    last_good: RecentResult
    failures: list[RecentResult]  # from the cluster's night until it passed, without outages
    still_fails: bool

    @property
    def signature_id(self) -> int:
        return self.failures[-1].signature_id or 0


@dataclass
class Cluster:
    suite: str
    night: date
    members: list[Member] = field(default_factory=list)

    @property
    def failing(self) -> list[Member]:
        """Those that have not passed since, and still run."""
        return [each for each in self.members if each.still_fails]

    @property
    def test_ids(self) -> set[int]:
        return {each.test_id for each in self.members}

    @property
    def failing_ids(self) -> list[int]:
        return list(dict.fromkeys(each.test_id for each in self.failing))

    @property
    def title(self) -> str:
        return (
            f"{counted(len(self.test_ids), 'test')}{f' in {self.suite}' if self.suite else ''} broke together"
        )

    @property
    def signature_id(self) -> int:
        """The one that most of its tests last failed with."""
        return Counter(each.signature_id for each in self.failing or self.members).most_common(1)[0][0]

    @property
    def signature_count(self) -> int:
        return len({each.signature_id for each in self.failing or self.members})

    @property
    def key(self) -> str:
        """Names it in a form or an address; see `named_clusters`."""
        return f"{self.night}.{(self.failing or self.members)[0].test_id}"

    def is_same(self, night: date, test_ids: set[int]) -> bool:
        """Whether it is the one that had that night and those tests. A late run can change both a little."""
        return any(each.test_id in test_ids and each.last_good.night <= night for each in self.members)


def clusters_begun(project: Project, first: date, last: date) -> list[Cluster]:
    """Those that began in these nights, as they stood after `last`. The latest and largest come first."""
    count = counted_nights(project, last, date__gte=first).count()
    nights = latest_nights(project, count + HISTORY_NIGHTS + 1, last)
    return _clusters(project, nights, count) if count else []


def present_clusters(project: Project) -> list[Cluster]:
    """Those of the inbox's nights that still have a failing test."""
    nights = latest_nights(project, WINDOW_NIGHTS + HISTORY_NIGHTS + 1)
    found = (
        remembered(project, "clusters", lambda: _clusters(project, nights, WINDOW_NIGHTS)) if nights else []
    )
    return [each for each in found if each.failing]


def named_clusters(project: Project, keys: Sequence[str]) -> list[Cluster]:
    present = present_clusters(project) if any(keys) else []
    found = {}
    for key in filter(None, keys):
        night, _, test = key.partition(".")
        try:
            named = date.fromisoformat(night), {int(test)}
            cluster = next(each for each in present if each.is_same(*named))
        except (ValueError, StopIteration):
            raise BadInput(
                "Those tests are no longer a row of the inbox. They may have passed since."
            ) from None
        found[cluster.key] = cluster
    return list(found.values())


def _clusters(project: Project, nights: Sequence[date], count: int) -> list[Cluster]:
    """Those that began on the last `count` of the nights."""
    suspects = list(find_clusters(_histories(project, nights), range(len(nights))[-count:]))
    if not suspects:
        return []
    ids = {pk for each in suspects for pk in each.tests}
    start = nights[max(min(each.night for each in suspects) - HISTORY_NIGHTS, 0)]
    results = recent_results(ids, start, nights[-1])
    series = {
        each.pk: each
        for batch in in_batches(ids)
        for each in Series.objects.filter(pk__in=batch).select_related("test")
    }
    clusters: dict[tuple[date, str], Cluster] = {}
    for each in suspects:
        night, suite = nights[each.night], each.suite[1]
        members = [
            member for pk in each.tests if (member := _member(series[pk], results[pk], night, nights[-1]))
        ]
        if len(members) >= each.needed:
            clusters.setdefault((night, suite), Cluster(suite, night)).members += members
    for cluster in clusters.values():
        cluster.members.sort(key=lambda member: (member.name, member.variant_id))
    return sorted(
        clusters.values(), key=lambda each: (-each.night.toordinal(), -len(each.members), each.suite)
    )


def _histories(project: Project, nights: Sequence[date]) -> dict[VariantSuite, SuiteHistory]:
    index = {night.isoformat(): place for place, night in enumerate(nights)}
    scope = {"project": project, "night__range": (nights[0], nights[-1])}
    ran: dict[VariantSuite, dict[int, int]] = defaultdict(dict)
    for variant, suite, day, runs in SuiteNight.objects.filter(**scope).values_list(
        "variant", "suite", DAY, "runs"
    ):
        if runs and day in index:
            ran[variant, suite][index[day]] = runs
    lost = SignatureNight.objects.filter(**scope, in_outage=True, failures__gt=0)
    for variant, suite, day, count in lost.values_list("variant", "suite", DAY).annotate(Sum("failures")):
        if (left := ran[variant, suite].pop(index.get(day, -1), 0) - count) > 0:
            ran[variant, suite][index[day]] = left
    failed: dict[VariantSuite, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    failures = project.failures.listed().filter(**scope, outage=None).exclude(series=None)
    for variant, suite, day, series in failures.values_list("variant", "suite", DAY, "series"):
        failed[variant, suite][index.get(day, -1)].add(series)
    return {suite: SuiteHistory(counts, failed[suite]) for suite, counts in ran.items()}


def _member(series: Series, results: list[RecentResult], night: date, latest: date) -> Member | None:
    """None unless it had been passing."""
    began = next(
        (at for at, each in enumerate(results) if each.night == night and each.failed and not each.in_outage),
        0,
    )
    passes = passes_at_end(results[:began])
    if len(passes) < PASSES_BEFORE:
        return None
    # When an outage becomes a lasting break, its tests only seem to break on that night.
    in_outage = takewhile(lambda each: each.in_outage, reversed(results[:began]))
    if any(each.signature_id == results[began].signature_id for each in in_outage):
        return None
    since = list(takewhile(lambda each: each.failed, results[began:]))
    retired = series.verdict == Verdict.INACTIVE and (series.since or date.min) <= latest
    still_fails = began + len(since) == len(results) and not retired
    failures = [each for each in since if not each.in_outage]
    return Member(
        series.pk, series.test_id, series.test.name, series.variant_id, passes[0], failures, still_fails
    )
