"""A message's facts, in words."""

from typing import Any, NamedTuple

from triage.lib.wording import duration

# The most telling first. A database may not keep the order that they were stored in.
FACT_NAMES = {
    "quota": "Quota",
    "zone": "Zone",
    "machine_type": "Machine type",
    "region": "Region",
    "last_state": "Last state",
    "limit_seconds": "Limit",
    "target_state": "Waiting for",
    "resource": "Resource",
    "error_code": "Error code",
}


class Fact(NamedTuple):
    label: str
    value: str


def readable_facts(facts: dict[str, Any]) -> list[Fact]:
    changes = [Fact(each["name"], _change(each)) for each in facts.get("attributes", ())]
    named = [Fact(name, fact_text(key, facts[key])) for key, name in FACT_NAMES.items() if facts.get(key)]
    return changes + named + ([Fact("Leak", "possible")] if facts.get("leak") else [])


def fact_text(key: str, value: Any) -> str:
    return duration(value) if key == "limit_seconds" else str(value)


def _change(attribute: dict[str, Any]) -> str:
    sides = (attribute.get("before"), attribute.get("after"))
    return " → ".join({None: "(none)", "": '""'}.get(side, str(side)) for side in sides)
