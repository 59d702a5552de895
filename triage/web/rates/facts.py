"""A message's facts, in words."""

from typing import Any, NamedTuple

from triage.wording import duration

# The most telling first. A database may not keep the order that they were stored in.
ORDER = (
    *("quota", "zone", "machine_type", "region"),
    *("last_state", "limit_seconds", "target_state", "resource", "error_code", "leak"),
)


class Fact(NamedTuple):
    label: str
    value: str


def readable_facts(facts: dict[str, Any]) -> list[Fact]:
    changes = [Fact(each["name"], _change(each)) for each in facts.get("attributes", ())]
    keys = [*ORDER, *sorted(facts.keys() - {*ORDER, "attributes"})]
    return changes + [_fact(key, facts[key]) for key in keys if facts.get(key)]


def _change(attribute: dict[str, Any]) -> str:
    sides = (attribute.get("before"), attribute.get("after"))
    return " → ".join({None: "(none)", "": '""'}.get(side, str(side)) for side in sides)


def _fact(key: str, value: Any) -> Fact:
    if key == "limit_seconds":
        return Fact("Limit", duration(value))
    if key == "leak":
        return Fact("Leak", "possible")
    return Fact(key.replace("_", " ").capitalize(), str(value))
