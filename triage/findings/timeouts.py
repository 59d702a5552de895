"""What times out, in which state and at which limit, beside the durations of passes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from django.db.models import Q

from triage.classify.categories import Category
from triage.findings.failures import FailureFacts, grouped, load_failures
from triage.findings.finding import Finding, extent, quoted, ranked
from triage.findings.stops import mark_stops
from triage.findings.waits import Pass, Reading, cut_off, judge_wait, share_used
from triage.lib.dates import days_before
from triage.lib.wording import exact_duration
from triage.models import Project, Result
from triage.reported.outcomes import Outcome

# Passes are read for the first findings, and for the tests that each hits most.
MOST_JUDGED, MOST_SERIES = 25, 8
# A week alone has too few passes to judge by.
FEWEST_DAYS_OF_PASSES = 28
SHARED_LIMIT = "This limit is for a whole job or suite. Find what ran long in it, or raise the limit."


@dataclass(eq=False)
class TimeoutFinding(Finding):
    limit: float | None = None  # seconds
    passes: list[Pass] = field(default_factory=list)
    reading: Reading = Reading.UNCLEAR

    @property
    def conclusion(self) -> str:
        if self.stop is None or self.reading is Reading.RAISED:
            return self.advice
        return str(self.stop) if self.reading is Reading.UNCLEAR else f"{self.advice} {self.stop}"


def timeout_findings(
    project: Project, first_night: date, last_night: date, narrow: Q | None = None
) -> list[TimeoutFinding]:
    failures = load_failures(project, first_night, last_night, Q(category=Category.TIMEOUT), narrow)
    findings = [_finding(group) for group in grouped(failures, _wait).values()]
    mark_stops(project, findings, last_night)
    findings = ranked(findings)
    passes_from = min(first_night, days_before(last_night, FEWEST_DAYS_OF_PASSES))
    _judge(findings[:MOST_JUDGED], passes_from, last_night)
    return findings


def _wait(failure: FailureFacts) -> tuple[object, ...]:
    facts = failure.facts
    return facts.get("resource") or failure.signature_id, facts.get("last_state"), facts.get("limit_seconds")


def _finding(failures: list[FailureFacts]) -> TimeoutFinding:
    latest = failures[-1]
    resource, state, limit = (latest.facts.get(key) for key in ("resource", "last_state", "limit_seconds"))
    if resource:
        what = f"{resource} was still {state}" if state else f"{resource} timed out"
    else:
        what = quoted(latest.title) + (f", still {state}" if state else "")
    when = f" at the limit of {exact_duration(limit)}" if limit else ""
    return TimeoutFinding(
        "Timeout",
        resource or latest.title,
        f"{what}{when}: {extent(failures)}.",
        failures,
        has_facts=bool(resource or state or limit),
        limit=limit,
    )


def _judge(findings: Sequence[TimeoutFinding], first: date, last: date) -> None:
    cut_offs = {finding: _cut_offs(finding) for finding in findings}
    results = Result.objects.filter(
        series__in={series for of_finding in cut_offs.values() for series in of_finding},
        night__range=(first, last),
        outcome=Outcome.PASSED,
        duration__gt=0,
    )
    timed = defaultdict(list)
    for series, night, test_id, seconds in results.values_list("series", "night", "series__test", "duration"):
        timed[series].append((night, test_id, seconds or 0))

    for finding in findings:
        if finding.limit and not cut_offs[finding]:
            finding.advice = SHARED_LIMIT
            continue
        finding.passes = sorted(
            Pass(night, test_id, seconds, share_used(seconds, usual, finding.limit))
            for series, usual in cut_offs[finding].items()
            for night, test_id, seconds in timed[series]
        )
        stopped_after = finding.last_night if finding.stop and finding.stop.passed_since else None
        finding.reading, finding.advice = judge_wait(finding.passes, stopped_after, bool(finding.limit))
        if finding.reading is not Reading.UNCLEAR:
            finding.label = finding.reading.value


def _cut_offs(finding: TimeoutFinding) -> dict[int, float]:
    """By series. A test's variants share one, since each may have timed out only once."""
    by_test = grouped(finding.failures, lambda failure: failure.test_id)
    hit = Counter((failure.series_id, failure.test_id) for failure in finding.failures)
    cut_offs = {}
    for (series, test), _ in hit.most_common(MOST_SERIES):
        timed_out = [failure.duration for failure in by_test[test] if failure.duration]
        if series and (usual := cut_off(timed_out, finding.limit)):
            cut_offs[series] = usual
    return cut_offs
