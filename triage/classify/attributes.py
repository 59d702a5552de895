"""Reads the drifted attributes back from a message's stored facts."""

from typing import Any, NamedTuple


class DriftedAttribute(NamedTuple):
    resource: str  # empty if the log names none
    name: str
    before: str | None
    after: str | None

    @property
    def path(self) -> str:
        return f"{self.resource}.{self.name}" if self.resource else self.name


def drifted_attributes(facts: dict[str, Any]) -> list[DriftedAttribute]:
    """Each change once. An entry that was stored without a `resource` takes the message's."""
    attributes = (
        DriftedAttribute(
            each.get("resource", facts.get("resource")) or "", each["name"], each["before"], each["after"]
        )
        for each in facts.get("attributes", ())
    )
    return list(dict.fromkeys(attributes))


def resources_named(facts: dict[str, Any]) -> list[str]:
    names = [facts.get("resource"), *(each.resource for each in drifted_attributes(facts))]
    return list(dict.fromkeys(filter(None, names)))
