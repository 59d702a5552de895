"""Which attributes drift, and from what to what."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from django.db.models import Q
from django.utils.text import Truncator

from triage.classify.categories import Category
from triage.findings.failures import FailureFacts, grouped, load_failures
from triage.findings.finding import Finding, extent, quoted, ranked
from triage.findings.stops import mark_stops
from triage.lib.wording import some_of
from triage.models import Project

LABELS = {
    "non_empty_plan": "Plan not empty",
    "inconsistent_result": "Inconsistent result",
    "import_mismatch": "Import mismatch",
}
LONGEST_VALUE = 40


class DriftedValue(NamedTuple):
    attribute: str
    before: str | None
    after: str | None


@dataclass(eq=False)
class DriftFinding(Finding):
    resource: str = ""
    changes: list[tuple[DriftedValue, int]] = field(default_factory=list)  # the commonest first


def drift_findings(
    project: Project, first_night: date, last_night: date, narrow: Q | None = None
) -> list[DriftFinding]:
    """Attributes that always drift together make one finding. A failure may count in several."""
    failures = load_failures(project, first_night, last_night, Q(category=Category.PLAN_DRIFT), narrow)
    named = [failure for failure in failures if failure.facts.get("attributes")]
    unnamed = [failure for failure in failures if not failure.facts.get("attributes")]
    findings = [
        _finding(resource, attributes, group)
        for resource, of_resource in grouped(named, _resource).items()
        for attributes, group in _drifting_together(of_resource)
    ]
    for group in grouped(unnamed, lambda failure: _resource(failure) or failure.signature_id).values():
        findings.append(_without_attributes(group))
    mark_stops(project, findings, last_night)
    return ranked(findings)


def _resource(failure: FailureFacts) -> str:
    return str(failure.facts.get("resource", ""))


def _changes(failure: FailureFacts) -> list[DriftedValue]:
    changes = (
        DriftedValue(each["name"], each["before"], each["after"]) for each in failure.facts["attributes"]
    )
    return list(dict.fromkeys(changes))


def _drifting_together(failures: list[FailureFacts]) -> list[tuple[list[str], list[FailureFacts]]]:
    places = defaultdict(list)
    for place, failure in enumerate(failures):
        for attribute in {each["name"] for each in failure.facts["attributes"]}:
            places[attribute].append(place)
    together = defaultdict(list)
    for attribute in sorted(places):
        together[tuple(places[attribute])].append(attribute)
    return [(attributes, [failures[place] for place in shared]) for shared, attributes in together.items()]


def _finding(resource: str, attributes: list[str], failures: list[FailureFacts]) -> DriftFinding:
    changes = Counter(
        change for failure in failures for change in _changes(failure) if change.attribute in attributes
    )
    if len(attributes) > 1:
        subject = some_of(attributes, most=2) + (f" of {resource}" if resource else "")
        how = "drift together"
    else:
        subject = f"{resource}.{attributes[0]}".removeprefix(".")
        how = _movement(list(changes))
    statement = f"{subject} {how}: {extent(failures)}."
    shared = len({failure.test_id for failure in failures}) > 1
    advice = "It hits several tests, so look at the resource rather than at one test." if shared else ""
    return DriftFinding(
        _label(failures),
        subject,
        statement,
        failures,
        advice,
        resource=resource,
        changes=changes.most_common(),
    )


def _movement(changes: list[DriftedValue]) -> str:
    befores, afters = {change.before for change in changes}, {change.after for change in changes}
    if befores == afters == {None}:
        return "drifts"
    return f"goes from {_value(befores)} to {_value(afters)}"


def _value(values: set[str | None]) -> str:
    if len(values) > 1:
        return "varying values"
    [value] = values
    return "unset" if value is None else Truncator(value).chars(LONGEST_VALUE) or "empty"


def _without_attributes(failures: list[FailureFacts]) -> DriftFinding:
    resource, title = _resource(failures[-1]), failures[-1].title
    what = f"{resource} drifts, and the log names no attribute" if resource else quoted(title)
    statement = f"{what}: {extent(failures)}."
    return DriftFinding(
        _label(failures), resource or title, statement, failures, has_facts=bool(resource), resource=resource
    )


def _label(failures: list[FailureFacts]) -> str:
    return LABELS.get(failures[-1].cause, "Plan drift")
