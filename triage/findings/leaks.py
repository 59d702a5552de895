"""Failures that may have left resources running in the cloud."""

from collections import defaultdict
from datetime import date

from django.db.models import Q

from triage.findings.failures import FailureFacts, load_failures
from triage.findings.finding import Finding, extent, ranked
from triage.models import Project

SAYS_SO = Q(message__facts__has_key="leak")
# The cloud goes on with what the test gave up waiting for, often outside the state that is cleaned up.
ABANDONED = Q(cause="wait_state", message__facts__has_keys=["resource", "target_state"])


def possible_leaks(
    project: Project, first_night: date, last_night: date, narrow: Q | None = None
) -> list[Finding]:
    """One for each kind of resource that a log names. None has a `stop`: a leak outlasts its cause."""
    by_resource = defaultdict(list)
    for failure in load_failures(project, first_night, last_night, SAYS_SO | ABANDONED, narrow):
        for resource in _left_behind(failure):
            by_resource[resource].append(failure)
    return ranked(_finding(resource, failures) for resource, failures in by_resource.items())


def _left_behind(failure: FailureFacts) -> list[str]:
    """What clean-up could not remove, or else what the test was waiting for."""
    awaited = failure.facts.get("resource") if failure.cause in ("wait_state", "deadline") else None
    return failure.facts.get("leaked") or ([awaited] if awaited else [])


def _finding(resource: str, failures: list[FailureFacts]) -> Finding:
    if any(failure.facts.get("leaked") for failure in failures):
        label, advice = "Not cleaned up", "The log says that clean-up could not remove it."
    elif any(failure.facts.get("leak") for failure in failures):
        label, advice = "Not cleaned up", "The test gave up waiting for it, and clean-up did not finish."
    else:
        label, advice = "Abandoned", "The test gave up waiting, and the cloud may have carried on."
    return Finding(label, resource, f"{resource} may be left behind: {extent(failures)}.", failures, advice)
