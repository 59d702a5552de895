"""A message's facts, in words."""

from collections.abc import Callable
from typing import Any, NamedTuple

from triage.classify.attributes import DriftedAttribute, drifted_attributes, resources_named
from triage.classify.facts import region_name
from triage.findings.quotas import amount
from triage.lib.wording import exact_duration

# The most telling first. A database may not keep the order that they were stored in.
FACT_NAMES = {
    "quota": "Quota",
    "limit": "Quota limit",
    "usage": "In use",
    "requested": "Requested",
    "zone": "Zone",
    "machine_type": "Machine type",
    "region": "Region",
    "last_state": "Last state",
    "limit_seconds": "Limit",
    "target_state": "Waiting for",
    "resource": "Resource",
    "error_code": "Error code",
}
FORMATS: dict[str, Callable[[Any], str]] = {
    "limit_seconds": exact_duration,
    "region": region_name,
    **dict.fromkeys(("limit", "usage", "requested"), amount),
}


class Fact(NamedTuple):
    label: str
    value: str


def readable_facts(facts: dict[str, Any]) -> list[Fact]:
    attributes = drifted_attributes(facts)
    several = len({each.resource for each in attributes}) > 1
    changes = [Fact(each.path if several else each.name, _change(each)) for each in attributes]
    named = [Fact(FACT_NAMES[key], ", ".join(values)) for key, values in fact_values(facts).items()]
    leak = [Fact("Leak", ", ".join(facts.get("leaked", ())) or "possible")]
    return changes + named + (leak if facts.get("leak") else [])


def fact_values(facts: dict[str, Any]) -> dict[str, list[str]]:
    """By key, in the order of `FACT_NAMES`. Only `resource` can have several."""
    values = {key: [fact_text(key, facts[key])] for key in FACT_NAMES if facts.get(key) not in (None, "")}
    return values | ({"resource": resources_named(facts)} if "resource" in values else {})


def fact_text(key: str, value: Any) -> str:
    return FORMATS.get(key, str)(value)


def _change(attribute: DriftedAttribute) -> str:
    sides = (attribute.before, attribute.after)
    return " → ".join({None: "(none)", "": '""'}.get(side, str(side)) for side in sides)
