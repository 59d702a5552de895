"""Which attributes drift, and from what to what."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from django.db.models import Q

from triage.classify.attributes import drifted_attributes
from triage.classify.categories import Category
from triage.findings.failures import FailureFacts, grouped, load_failures
from triage.findings.finding import Finding, extent, quoted, ranked
from triage.findings.stops import mark_stops
from triage.lib.wording import clipped, some_of
from triage.models import Project

LABELS = {
    "non_empty_plan": "Plan not empty",
    "inconsistent_result": "Inconsistent result",
    "import_mismatch": "Import mismatch",
}
LONGEST_VALUE = 40
USUAL_SHARE = 0.8


class DriftedValue(NamedTuple):
    attribute: str
    before: str | None
    after: str | None


class _Drifted(NamedTuple):
    failure: FailureFacts
    changes: list[DriftedValue]  # of one resource


@dataclass(eq=False)
class DriftFinding(Finding):
    resource: str = ""
    changes: list[tuple[DriftedValue, int]] = field(default_factory=list)  # the commonest first


def drift_findings(
    project: Project, first_night: date, last_night: date, narrow: Q | None = None
) -> list[DriftFinding]:
    """Attributes that always drift together make one finding. A failure may count in several."""
    failures = load_failures(project, first_night, last_night, Q(category=Category.PLAN_DRIFT), narrow)
    unnamed = [failure for failure in failures if not failure.facts.get("attributes")]
    by_resource: dict[str, list[_Drifted]] = defaultdict(list)
    for failure in failures:
        changes = defaultdict(list)
        for resource, *change in drifted_attributes(failure.facts):
            changes[resource].append(DriftedValue._make(change))
        for resource, of_resource in changes.items():
            by_resource[resource].append(_Drifted(failure, of_resource))
    findings = [
        _finding(resource, attributes, group)
        for resource, drifted in by_resource.items()
        for attributes, group in _drifting_together(drifted)
    ]
    for group in grouped(unnamed, lambda failure: _resource(failure) or failure.signature_id).values():
        findings.append(_without_attributes(group))
    mark_stops(project, findings, last_night)
    return ranked(findings)


def _resource(failure: FailureFacts) -> str:
    return str(failure.facts.get("resource", ""))


def _drifting_together(drifted: list[_Drifted]) -> list[tuple[list[str], list[_Drifted]]]:
    places = defaultdict(list)
    for place, each in enumerate(drifted):
        for attribute in {change.attribute for change in each.changes}:
            places[attribute].append(place)
    together = defaultdict(list)
    for attribute in sorted(places):
        together[tuple(places[attribute])].append(attribute)
    return [(attributes, [drifted[place] for place in shared]) for shared, attributes in together.items()]


def _finding(resource: str, attributes: list[str], drifted: list[_Drifted]) -> DriftFinding:
    failures = [each.failure for each in drifted]
    changes = Counter(change for each in drifted for change in each.changes if change.attribute in attributes)
    if len(attributes) > 1:
        subject = some_of(attributes, most=2) + (f" of {resource}" if resource else "")
        how = "drift together"
    else:
        subject = f"{resource}.{attributes[0]}".removeprefix(".")
        how = _movement(changes)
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


def _movement(changes: Counter[DriftedValue]) -> str:
    """A few odd values do not hide the usual one."""
    befores: Counter[str | None] = Counter()
    afters: Counter[str | None] = Counter()
    for change, count in changes.items():
        befores[change.before] += count
        afters[change.after] += count
    if befores.keys() == afters.keys() == {None}:
        return "drifts"
    sides = [(_value(values), len(values)) for values in (befores, afters)]
    (before, _), (after, _) = sides
    if before == after:  # the log hides both values, or neither has a usual one
        return "drifts" if before else "drifts between varying values"
    usually = "usually " if any(value and count > 1 for value, count in sides) else ""
    return f"{usually}goes from {before or 'varying values'} to {after or 'varying values'}"


def _value(values: Counter[str | None]) -> str:
    """The usual value in words. Empty if there is none."""
    [(value, count)] = values.most_common(1)
    if count < USUAL_SHARE * values.total() and not (count > 1 and count == values.total() - 1):
        return ""
    return "unset" if value is None else clipped(value, LONGEST_VALUE) or "empty"


def _without_attributes(failures: list[FailureFacts]) -> DriftFinding:
    resource, title = _resource(failures[-1]), failures[-1].title
    what = f"{resource} drifts, and the log names no attribute" if resource else quoted(title)
    statement = f"{what}: {extent(failures)}."
    return DriftFinding(
        _label(failures), resource or title, statement, failures, has_facts=bool(resource), resource=resource
    )


def _label(failures: list[FailureFacts]) -> str:
    return LABELS.get(failures[-1].cause, "Plan drift")
