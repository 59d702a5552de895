"""Masks a run's attributes, and keeps them within their limits."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from triage.classify.secrets import MASK, mask_secrets
from triage.lib.wording import some_of
from triage.models import Run
from triage.record.text import storable
from triage.reported.attributes import (
    COMMIT,
    MAX_ATTRIBUTES,
    MAX_NAME_LENGTH,
    MAX_VALUE_LENGTH,
    Attributes,
    add_attributes,
)

TOO_LONG = f"a name can have {MAX_NAME_LENGTH} characters and a value {MAX_VALUE_LENGTH}"
TOO_MANY = f"a run can have {MAX_ATTRIBUTES}"
DISAGREEING = "a run was given different values for them"


@dataclass
class AttributeWriter:
    """For one delivery. It remembers what it leaves out, to warn once however many runs there are."""

    left_out: dict[str, set[str]] = field(default_factory=dict)  # names, by the reason

    def __post_init__(self) -> None:
        self._masked = cache(masked_attribute)

    def cleaned(self, sets: Iterable[Attributes]) -> Attributes:
        """The attributes of a run's parts together, fit to store."""
        together: Attributes = {}
        given = set()
        for attributes in sets:
            for name, value in (self._masked(*pair) for pair in attributes.items()):
                if len(name) > MAX_NAME_LENGTH or len(value or "") > MAX_VALUE_LENGTH:
                    self._leave_out(TOO_LONG, [name])
                else:
                    add_attributes(together, [(name, value)])
                    given.update([name] if value else [])
        self._leave_out(DISAGREEING, [name for name in given if name and together[name] is None])
        return together

    def add(self, run: Run, arriving: Attributes) -> bool:
        """Returns whether the run changed. The caller saves it."""
        earlier, merged = run.attributes, dict(run.attributes)
        add_attributes(merged, arriving.items())
        self._leave_out(DISAGREEING, [name for name in arriving if arriving[name] and merged[name] is None])
        # The names that stay are chosen by the alphabet, so that the order of arrival does not matter.
        names = sorted(merged)
        self._leave_out(TOO_MANY, names[MAX_ATTRIBUTES:])
        run.attributes = {name: merged[name] for name in names[:MAX_ATTRIBUTES]}
        return bool(run.attributes != earlier)

    def warnings(self) -> list[str]:
        return [
            f"Attributes were left out, as {reason}: {some_of(sorted(names), 5)}."
            for reason, names in self.left_out.items()
        ]

    def _leave_out(self, reason: str, names: Sequence[str]) -> None:
        if names:
            self.left_out.setdefault(reason, set()).update(name[:MAX_NAME_LENGTH] for name in names)


def masked_attribute(name: str, value: str | None) -> tuple[str, str | None]:
    """A value is masked whole if a log would mask it after its name, in any of the usual notations."""
    name = COMMIT if name.strip().lower() == COMMIT else _masked_line(name)
    if value:
        value = _masked_line(value)
        key = name.replace(" ", "_")  # a column may be headed "API Key"
        lines = (f"{key}={value}", f"{key}={json.dumps(value, ensure_ascii=False)}", f"{key}: {value}")
        if any(mask_secrets(line) != line for line in lines):
            value = MASK
    return name, value


def _masked_line(text: str) -> str:
    return " ".join(mask_secrets(storable(text)).split())
