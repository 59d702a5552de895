"""The values before and after, in few enough rows to read."""

from collections import defaultdict
from typing import NamedTuple

from triage.findings.drift import DriftedValue, DriftFinding

MOST_VALUES = 3


class ValueRow(NamedTuple):
    change: DriftedValue
    failures: int
    other_values: int = 0


def value_rows(finding: DriftFinding) -> list[ValueRow]:
    """An attribute with many values, such as ids, has one row with the commonest as its example."""
    by_attribute = defaultdict(list)
    for change, failures in finding.changes:
        by_attribute[change.attribute].append(ValueRow(change, failures))
    rows = []
    for _, values in sorted(by_attribute.items()):
        together = ValueRow(values[0].change, sum(row.failures for row in values), len(values) - 1)
        rows += values if len(values) <= MOST_VALUES else [together]
    return rows
