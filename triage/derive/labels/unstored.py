"""Where an error that is not stored, and belongs to no suite, would be filed after merges and splits."""

from collections.abc import Iterable
from itertools import product

from triage.derive.labels.grouping import BaseGrouping
from triage.models import Dimension, Project

_NO_PART = 0


class _PresentParts(BaseGrouping):
    def names(self, by: str) -> set[str]:
        return {"", *(name for (_, each), parts in self._parts.items() if each == by for name in parts)}

    def places(self, signature_id: int, resources: Iterable[str]) -> set[int]:
        found = set()
        for suite, resource in product(self.names(Dimension.SUITE), resources):
            names: dict[str, str] = {Dimension.SUITE: suite, Dimension.RESOURCE: resource}
            found.add(self.place(signature_id, names.__getitem__).signature_id)
        return found - {_NO_PART}

    def _add_part(self, whole_id: int, by: str, name: str) -> int:
        return _NO_PART


def signatures_for(project: Project, key: str, resource: str) -> set[int]:
    """Of a split signature it gives the resource's own part, or else the whole and every part."""
    if not (signature := project.signatures.filter(key=key).first()):
        return set()
    grouping = _PresentParts(project)
    own = grouping.places(signature.pk, [resource]) if resource else set()
    return own or grouping.places(signature.pk, grouping.names(Dimension.RESOURCE))
