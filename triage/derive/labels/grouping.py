"""Applies merges and splits to a message's signature, to find the one that a failure counts under."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from triage.models import Dimension, Merge, Message, Project, Signature, Split
from triage.models.locks import require_lock
from triage.record.text import digest_of

# Gives a failure's suite or resource. It is a function because finding the resource reads the message.
NameOf = Callable[[str], str]
ALWAYS = datetime.min.replace(tzinfo=UTC)


class Classified(NamedTuple):
    """What the built-in rules made of a message."""

    pk: int
    signature_key: str
    title: str
    category: str
    cause: str
    rule: str
    evidence: str


class Place(NamedTuple):
    signature_id: int
    # Every signature whose corrections apply, with the time from which they do. A failure that was merged
    # into a signature keeps its label, so only the corrections made after the merge reach it.
    corrected_by: dict[int, datetime]


def part_title(whole_title: str, name: str) -> str:
    return f"{whole_title} (in {name})"


class BaseGrouping(ABC):
    """A project's merges and splits, loaded once."""

    def __init__(self, project: Project) -> None:
        self._roots = dict(project.signatures.exclude(merged_into=None).values_list("pk", "merged_into"))
        merges = Merge.objects.live().filter(project=project)
        self._merges = {
            each.signature_id: (each.target_id, ALWAYS if each.takes_earlier_corrections else each.created_at)
            for each in merges
        }
        self._splits = dict(Split.objects.live().filter(project=project).values_list("signature", "by"))
        self._parts: dict[tuple[int | None, str], dict[str, int]] = {}
        parts = project.signatures.exclude(part_by="").values_list("split_from", "part_by", "part_name", "pk")
        for whole, by, name, pk in parts:
            self._parts.setdefault((whole, by), {})[name] = pk

    def place(self, signature_id: int, name_of: NameOf) -> Place:
        visited: set[int] = set()
        corrected_by: dict[int, datetime] = {}
        since = ALWAYS
        while signature_id not in visited:
            visited.add(signature_id)
            for step, merged_at in self._merged_through(signature_id).items():
                since = max(since, merged_at)
                corrected_by = dict.fromkeys(self.with_parts(step, name_of), since) | corrected_by
            if root := self._roots.get(signature_id):
                signature_id = root
            elif (by := self._splits.get(signature_id)) and (name := name_of(by)):
                signature_id = self.part(signature_id, by, name)
        return Place(signature_id, corrected_by)

    def with_parts(self, signature_id: int, name_of: NameOf) -> Iterator[int]:
        """The signature and the parts of it that the failure belongs to, even if their split was undone."""
        yield signature_id
        for by in Dimension:
            if (parts := self._parts.get((signature_id, by))) and (part := parts.get(name_of(by))):
                yield from self.with_parts(part, name_of)

    def _merged_through(self, signature_id: int) -> dict[int, datetime]:
        """The signature, and each that it was merged into in turn, with the time of that merge."""
        steps = {signature_id: ALWAYS}
        while (merge := self._merges.get(signature_id)) and merge[0] not in steps:
            signature_id, steps[merge[0]] = merge
        return steps

    def part(self, whole_id: int, by: str, name: str) -> int:
        parts = self._parts.setdefault((whole_id, by), {})
        if name not in parts:
            parts[name] = self._add_part(whole_id, by, name)
        return parts[name]

    @abstractmethod
    def _add_part(self, whole_id: int, by: str, name: str) -> int:
        """The id for a part that no failure has been in before."""


class Grouping(BaseGrouping):
    """It creates the parts of split signatures as it meets them."""

    def __init__(self, project: Project) -> None:
        require_lock(project.pk)
        super().__init__(project)

    def _add_part(self, whole_id: int, by: str, name: str) -> int:
        part = new_part(Signature.objects.get(pk=whole_id), by, name)
        part.save()
        return part.pk


class PlannedGrouping(BaseGrouping):
    """Until `save`, a signature that the project lacks has a negative id, which matches no row."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._project = project
        self._ids: dict[str, int] = {}  # by key
        self._new: dict[int, Signature] = {}

    def signature_ids(self, messages: Iterable[Message | Classified]) -> Mapping[str, int]:
        """The ids of one batch's keys, and perhaps of others."""
        examples = {each.signature_key: each for each in messages if each.signature_key not in self._ids}
        self._ids.update(self._project.signatures.filter(key__in=examples).values_list("key", "pk"))
        for key, message in examples.items():
            if key not in self._ids:
                label = {"title": message.title, "category": message.category, "cause": message.cause}
                self._ids[key] = self._plan(Signature(project=self._project, key=key, **label))
        return self._ids

    def signature(self, pk: int) -> Signature:
        return self._new.get(pk) or Signature.objects.get(pk=pk)

    def save(self) -> dict[int, int]:
        """Creates the new signatures, and gives the real id for each negative one."""
        require_lock(self._project.pk)
        for signature in self._new.values():
            signature.pk = None
        Signature.objects.bulk_create(self._new.values())
        return {planned: signature.pk for planned, signature in self._new.items()}

    def _add_part(self, whole_id: int, by: str, name: str) -> int:
        return self._plan(new_part(self.signature(whole_id), by, name))

    def _plan(self, signature: Signature) -> int:
        signature.pk = -1 - len(self._new)
        self._new[signature.pk] = signature
        return signature.pk


def new_part(whole: Signature, by: str, name: str) -> Signature:
    """It is not saved."""
    return Signature(
        project_id=whole.project_id,
        split_from_id=whole.pk,
        key=derived_key(whole, by, name),
        title=part_title(whole.title, name),
        category=whole.category,
        cause=whole.cause,
        part_by=by,
        part_name=name,
    )


def derived_key(whole: Signature, *distinctions: str) -> str:
    """A key for a part of a signature. It hashes the id, because an upgrade can swap signatures' keys."""
    stem = "-".join(whole.key.split("-")[:2])
    return f"{stem}-{digest_of(str(whole.pk), *distinctions)[:10]}"
