"""Whether a finding has stopped, and whether the code had changed when it did."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date

from django.db.models import Max, Sum

from triage.findings.finding import Finding, Stop
from triage.models import Project, Result, SignatureNight
from triage.reported.outcomes import Outcome
from triage.stats.stopping import has_stopped

# What strikes on fewer of its nights may have been mended long after it was last seen.
STEADY_SHARE = 0.8
# The latest of a finding's tests speak for it, which keeps the queries small.
MOST_SERIES = 10


def mark_stops(project: Project, findings: Sequence[Finding], first: date, last: date) -> None:
    by_variant = _telling_nights(project, first, last)

    quiet, next_nights = [], {}
    for finding in findings:
        variants = {strike.variant_id for strike in finding.strikes}
        struck = {strike.night for strike in finding.strikes}
        nights = sorted(struck.union(*(by_variant[variant] for variant in variants)))
        if has_stopped([night in struck for night in nights]):
            quiet.append(finding)
            if len(struck) > 1 and len(struck) >= STEADY_SHARE * _length(struck, nights):
                next_nights[finding] = nights[bisect_right(nights, finding.last_night)]

    last_passes = _last_passes(quiet, last)
    unchanged = _passed_on_the_same_commit(next_nights)
    for finding in quiet:
        passed = any(last_passes.get(series, first) > finding.last_night for series in _series(finding))
        finding.stop = Stop(finding.last_night, passed, finding in unchanged)


def _telling_nights(project: Project, first: date, last: date) -> dict[int, set[date]]:
    """By variant. A night that was mostly lost to an outage hides every other way of failing."""
    outages = SignatureNight.objects.filter(project=project, night__range=(first, last), in_outage=True)
    totals = outages.values_list("variant", "night").annotate(Sum("failures"))
    lost = {(variant, night): failures for variant, night, failures in totals}
    nights = project.nights.filter(date__range=(first, last))
    by_variant = defaultdict(set)
    for variant, night, runs in nights.values_list("variant", "date", "runs"):
        if 2 * lost.get((variant, night), 0) <= runs:
            by_variant[variant].add(night)
    return by_variant


def _length(struck: Collection[date], nights: Sequence[date]) -> int:
    return nights.index(max(struck)) - nights.index(min(struck)) + 1


def _series(finding: Finding) -> list[int]:
    latest_first = dict.fromkeys(strike.series_id for strike in reversed(finding.strikes))
    return [series for series in latest_first if series][:MOST_SERIES]


def _last_passes(findings: Sequence[Finding], last: date) -> dict[int, date]:
    passes = Result.objects.filter(
        series__in={series for finding in findings for series in _series(finding)},
        night__range=(min((finding.last_night for finding in findings), default=last), last),
        outcome=Outcome.PASSED,
    )
    return dict(passes.values_list("series").annotate(Max("night")))


def _passed_on_the_same_commit(next_nights: dict[Finding, date]) -> set[Finding]:
    """Those whose tests all passed on the next night, at the commit at which they had failed."""
    results = Result.objects.filter(
        series__in={series for finding in next_nights for series in _series(finding)},
        night__in={*next_nights.values(), *(finding.last_night for finding in next_nights)},
    )
    seen = defaultdict(list)
    for series, night, outcome, commit in results.values_list("series", "night", "outcome", "run__commit"):
        seen[series, night].append((outcome, commit))

    unchanged = set()
    for finding, next_night in next_nights.items():
        steps = [
            bool(commit) and (outcome, commit) == (Outcome.PASSED, earlier_commit)
            for series in _series(finding)
            for _, earlier_commit in seen[series, finding.last_night]
            for outcome, commit in seen[series, next_night]
        ]
        if steps and all(steps):
            unchanged.add(finding)
    return unchanged
