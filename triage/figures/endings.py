"""Whether a signature or a finding has stopped. The inbox, the pages and the mail all ask here.

Only a night on which one of its tests passed or failed can show that. Other outages' results are left out.
A failure that is gone has stopped only if its tests pass. Often the error was just reworded.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, TypeVar

from django.db.models import F, Max, Q

from triage.classify.categories import Category
from triage.derive.series_results import RunResult, results_by_series
from triage.figures.completeness import RECENT_NIGHTS
from triage.figures.nights import latest_nights
from triage.models import Failure, Project, Signature, SignatureNight
from triage.reported.outcomes import Outcome
from triage.stats.stopping import (
    FEWEST_QUIET_NIGHTS,
    NIGHTS_BEFORE,
    Commits,
    Trial,
    aftermath,
    commits_at_stop,
    has_stopped,
    quiet_at_end,
)

# These two keep the queries small. The tests that failed last speak for the rest.
MOST_SERIES, NIGHTS_AFTER = 30, 56
# So many signatures are asked whether another took their place.
MOST_FORERUNNERS = 20

Key = TypeVar("Key")


class Occurrence(NamedTuple):
    night: date
    series_id: int | None  # None for a failure of the run, or where only the night is known
    variant_id: int
    signature_id: int


@dataclass(frozen=True)
class Ending:
    gone: bool  # it has been quiet for long enough
    fails_otherwise: bool  # its tests went on failing, with other errors
    followed_by: Signature | None  # the error that most of them went on with
    failed: list[bool]  # for each night on which its tests ran, oldest first
    untested: bool  # its tests have neither passed nor failed since, for several nights
    lost_to_outage: bool  # its tests have run since, but only to fail in an outage
    runs_since: int
    passes_since: int
    commits: Commits
    is_sample: bool  # it has more tests than were read

    @property
    def stopped(self) -> bool:
        return self.gone and not self.fails_otherwise

    @property
    def replaced(self) -> bool:
        return self.gone and self.fails_otherwise

    @property
    def failures_since(self) -> int:
        return self.runs_since - self.passes_since

    @property
    def quiet_nights(self) -> int:
        return quiet_at_end(self.failed)

    @property
    def lately(self) -> list[bool]:
        return self.failed[-RECENT_NIGHTS:]

    @property
    def failed_lately(self) -> int:
        return sum(self.lately)


def signature_endings(
    project: Project, signatures: Collection[Signature], outages: bool = True
) -> dict[int, Ending]:
    """By id. With `outages` off, a signature's own outages are left out too."""
    if not signatures:
        return {}
    earliest = min(each.last_seen or date.max for each in signatures)
    scope = Q(
        signature__in=signatures,
        night__gte=min(latest_nights(project, NIGHTS_BEFORE, earliest), default=earliest),
    )
    groups = defaultdict(list)
    nights = SignatureNight.objects.filter(
        scope, Q() if outages else Q(in_outage=False), night__lte=project.counted_until
    )
    for night, variant, signature in nights.values_list("night", "variant", "signature").distinct():
        groups[signature].append(Occurrence(night, None, variant, signature))
    # As a filter on the rows, the outage would lead SQLite to its index, and so through every failure.
    last = Max("night", filter=None if outages else Q(outage=None))
    by_series = Failure.objects.listed().so_far().filter(scope).values_list("series", "variant", "signature")
    for series, variant, signature, night in by_series.annotate(last=last):
        if night:
            groups[signature].append(Occurrence(night, series, variant, signature))
    return endings(project, groups, outages=outages)


def forerunners(signature: Signature, first: date) -> list[Signature]:
    """Those whose place it took since the night `first`, the latest first."""
    series = signature.failures.so_far().filter(night__gte=first).values("series")
    earlier = signature.project.signatures.filter(last_seen__gte=first, last_seen__lt=signature.last_seen)
    last_failures = Failure.objects.filter(
        series__in=series, night__gte=first, night=F("signature__last_seen")
    )
    shared = earlier.filter(pk__in=last_failures.values("signature"), first_seen__lt=F("last_seen"))
    candidates = list(shared.order_by("-failure_count", "key")[:MOST_FORERUNNERS])
    found = signature_endings(signature.project, candidates)
    taken = [
        each for each in candidates if found[each.pk].replaced and found[each.pk].followed_by == signature
    ]
    return sorted(taken, key=lambda each: each.last_seen or first, reverse=True)


def endings(
    project: Project,
    groups: Mapping[Key, Sequence[Occurrence]],
    until: date | None = None,
    outages: bool = True,
) -> dict[Key, Ending]:
    """As of the night `until`. A group needs each of its nights, and the last failure of each series."""
    if not groups:
        return {}
    by_variant = defaultdict(list)
    for variant, night in project.nights.filter(date__lte=until or project.counted_until).values_list(
        "variant", "date"
    ):
        by_variant[variant].append(night)
    outage_ends = list(project.outages.values_list("pk", "signature", "last_night")) if outages else []
    watches = {key: _Watch(group, by_variant) for key, group in groups.items()}
    results = _results(watches.values())
    seen = {each.signature_id for own in results.values() for each in own if not each.outage_id}
    signatures = Signature.objects.in_bulk(
        seen.union(*(each.signatures for each in watches.values())) - {None}
    )
    return {key: watch.ending(results, signatures, outage_ends, outages) for key, watch in watches.items()}


class _Watch:
    """The tests and nights that tell whether one group of failures has stopped."""

    def __init__(self, group: Sequence[Occurrence], nights_by_variant: Mapping[int, list[date]]) -> None:
        self.last = max(each.night for each in group)
        variants = {each.variant_id for each in group if each.night == self.last}
        nights = sorted({self.last}.union(*(nights_by_variant[variant] for variant in variants)))
        place = bisect_left(nights, self.last) + 1
        self.nights = nights[max(place - NIGHTS_BEFORE, 0) : place + NIGHTS_AFTER]
        self.group = sorted((each for each in group if each.night >= self.nights[0]), key=_latest_first)
        self.signatures = {each.signature_id for each in self.group}
        series = dict.fromkeys(each.series_id for each in self.group if each.series_id)
        # Where whole runs fail, no test can tell, and every night counts.
        self.series = list(series)[:MOST_SERIES] if self.group[0].series_id else []
        self.is_sample = len(series) > MOST_SERIES

    def ending(
        self,
        results: Mapping[int, list[RunResult]],
        signatures: Mapping[int, Signature],
        outage_ends: Collection[tuple[int, int, date]],
        outages: bool,
    ) -> Ending:
        trials, own_outages, lost = [], set(), False
        for series in self.series:
            for night, outcome, commit, signature, outage in results[series]:
                own = signature in self.signatures and night <= self.last
                if self.nights[0] <= night <= self.nights[-1] and (not outage or (own and outages)):
                    other = None if own else signature
                    trials.append(Trial(night, series, own, outcome == Outcome.PASSED, commit, other))
                    own_outages.add(outage)
                elif self.last < night <= self.nights[-1]:
                    lost = True
        failed_on = {each.night for each in self.group} | {trial.night for trial in trials if trial.failed}
        ran = {trial.night for trial in trials} if self.series else set(self.nights)
        failed = [night in failed_on for night in sorted(ran | failed_on)]
        nights_since = len(self.nights) - bisect_right(self.nights, self.last)
        sudden = any(
            night == self.last and (pk in own_outages or signature in self.signatures)
            for pk, signature, night in outage_ends
        )
        gone = has_stopped(failed) or (not failed[-1] and (sudden or nights_since == NIGHTS_AFTER))
        fails_otherwise, followed_by = self._other_error(trials, signatures)
        tells_why = gone and not fails_otherwise and (sudden or len(failed_on) > 1)
        commits = commits_at_stop(trials, self.last, sudden) if tells_why else Commits()
        since = [trial.passed for trial in trials if trial.night > self.last]
        ran_since = any(results[series][-1].night > self.last for series in self.series if results[series])
        untested = nights_since >= FEWEST_QUIET_NIGHTS and failed[-1] and not ran_since
        return Ending(
            *(gone, fails_otherwise, followed_by, failed, untested, lost and not since),
            *(len(since), sum(since), commits, self.is_sample),
        )

    def _other_error(
        self, trials: Sequence[Trial], signatures: Mapping[int, Signature]
    ) -> tuple[bool, Signature | None]:
        """Whether the tests that had it at the end went on failing, and with what."""
        lately = [night for night in self.nights if night <= self.last][-RECENT_NIGHTS:][0]
        later = [trial for trial in trials if trial.night > self.last]
        last_hit = {trial.series_id for trial in trials if trial.failed and trial.night >= lately}
        after = aftermath([trial for trial in later if trial.series_id in last_hit] or later)
        others = [signatures[pk] for pk in after.others if pk not in self.signatures]
        if after.still_fail:
            return True, others[0] if others else None
        # A flaky test passes either way, so only a new error with the same cause shows a rewording.
        own = [signatures[pk] for pk in self.signatures]
        for other in others:
            is_new = other.first_seen and other.first_seen > self.last and other.pk in after.repeated
            if is_new and shares_a_cause(other, own):
                return True, other
        return False, None


def shares_a_cause(signature: Signature, others: Iterable[Signature]) -> bool:
    causes = {(other.category, other.cause) for other in others}
    return signature.category != Category.UNKNOWN and (signature.category, signature.cause) in causes


def _latest_first(occurrence: Occurrence) -> tuple[int, bool, int]:
    return -occurrence.night.toordinal(), not occurrence.series_id, occurrence.series_id or 0


def _results(watches: Iterable[_Watch]) -> dict[int, list[RunResult]]:
    spans: dict[int, tuple[date, date]] = {}
    for watch in watches:
        for series in watch.series:
            first, last = spans.get(series, (date.max, date.min))
            spans[series] = min(first, watch.nights[0]), max(last, watch.nights[-1])
    return results_by_series(spans)
