"""The values before and after, in few enough rows to read."""

from collections import defaultdict
from typing import NamedTuple

from triage.classify.attributes import drifted_attributes
from triage.findings.drift import DriftedValue, DriftFinding
from triage.findings.failures import FailureFacts

MOST_VALUES = 3


class ValueRow(NamedTuple):
    change: DriftedValue
    failures: list[FailureFacts]  # each once, though its plan may have the change twice
    other_values: int = 0


def value_rows(finding: DriftFinding) -> list[ValueRow]:
    """An attribute with many values, such as ids, has one row with the commonest as its example."""
    with_change = defaultdict(list)
    for failure in finding.failures:
        for resource, *values in set(drifted_attributes(failure.facts)):
            if resource == finding.resource:
                with_change[DriftedValue._make(values)].append(failure)
    by_attribute = defaultdict(list)
    for change, _ in finding.changes:
        by_attribute[change.attribute].append(ValueRow(change, with_change[change]))
    rows = []
    for _, of_attribute in sorted(by_attribute.items()):
        together = ValueRow(of_attribute[0].change, finding.failures, len(of_attribute) - 1)
        rows += of_attribute if len(of_attribute) <= MOST_VALUES else [together]
    return rows
