from collections.abc import Sequence
from datetime import date

from triage.figures.endings import Occurrence, endings
from triage.findings.finding import Finding, Stop
from triage.models import Project


def mark_stops(project: Project, findings: Sequence[Finding], last: date) -> None:
    """Sets `stop` on those that are gone by the night `last`, or whose tests no longer run."""
    groups = {
        finding: [
            Occurrence(each.night, each.series_id, each.variant_id, each.signature_id)
            for each in finding.failures
        ]
        for finding in findings
        if finding.last_night < last
    }
    for finding, ending in endings(project, groups, last).items():
        if ending.gone or ending.untested:
            passed = ending.stopped and ending.passes_since > 0
            finding.stop = Stop(
                finding.last_night, passed, ending.commits.are_same, ending.replaced, ending.followed_by
            )
