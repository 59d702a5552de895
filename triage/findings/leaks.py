"""Failures that may have left resources running in the cloud."""

from datetime import date

from django.db.models import Q

from triage.findings.failures import FailureFacts, grouped, load_failures
from triage.findings.finding import Finding, extent, quoted, ranked
from triage.models import Project

SAYS_SO = Q(message__facts__has_key="leak")
# The cloud goes on with what the test gave up waiting for, often outside the state that is cleaned up.
ABANDONED = Q(cause="wait_state", message__facts__has_keys=["resource", "target_state"])


def possible_leaks(
    project: Project, first_night: date, last_night: date, narrow: Q | None = None
) -> list[Finding]:
    """Of any category. None has a `stop`, because a leak outlasts its cause."""
    failures = load_failures(project, first_night, last_night, SAYS_SO | ABANDONED, narrow)
    groups = grouped(failures, lambda failure: failure.facts.get("resource") or failure.signature_id)
    return ranked(_finding(group) for group in groups.values())


def _finding(failures: list[FailureFacts]) -> Finding:
    latest = failures[-1]
    resource = latest.facts.get("resource")
    what = (
        f"{resource} may be left behind"
        if resource
        else f"Something may be left behind by {quoted(latest.title)}"
    )
    statement = f"{what}: {extent(failures)}."
    if any(failure.facts.get("leak") for failure in failures):
        label, advice = "Not cleaned up", "The log says that clean-up did not finish."
    else:
        label, advice = "Abandoned", "The test gave up waiting, and the cloud may have carried on."
    return Finding(label, resource or latest.title, statement, failures, advice)
