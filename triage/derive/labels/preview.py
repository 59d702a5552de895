"""The labels that `derive` would give failures that are not stored. Nothing is written."""

from collections.abc import Collection
from itertools import count

from triage.derive.labels import Label, Labeller, built_in_label
from triage.derive.labels.grouping import BaseGrouping, new_part
from triage.models import Message, Project, Signature
from triage.models.bulk import in_batches


class LabelPreview(BaseGrouping):
    """A message or signature that the project does not have yet gets a negative id, which matches no row."""

    def __init__(self, project: Project, messages: Collection[Message]) -> None:
        super().__init__(project)
        self._unused_ids = count(-1, -1)
        self._signatures: dict[int, Signature] = {}
        for message in messages:
            message.pk = message.pk or next(self._unused_ids)
        self._labeller = Labeller(project, self, {each.pk: each for each in messages}.__getitem__)
        for batch in in_batches(messages):
            ids = self._signature_ids(project, batch)
            built_in = {each.pk: built_in_label(each, ids[each.signature_key]) for each in batch}
            self._labeller.add(built_in, ((each.pk, each.text) for each in batch))

    def label(self, message: Message, suite: str) -> Label:
        return self._labeller.label(message.pk, suite, None)

    def signature(self, pk: int) -> Signature:
        if pk not in self._signatures:
            self._signatures[pk] = Signature.objects.get(pk=pk)
        return self._signatures[pk]

    def _signature_ids(self, project: Project, messages: Collection[Message]) -> dict[str, int]:
        titles = {message.signature_key: message.title for message in messages}
        self._signatures |= {each.pk: each for each in project.signatures.filter(key__in=titles)}
        ids = {signature.key: pk for pk, signature in self._signatures.items()}
        for key in titles.keys() - ids.keys():
            ids[key] = self._imagine(Signature(project=project, key=key, title=titles[key]))
        return ids

    def _add_part(self, whole_id: int, by: str, name: str) -> int:
        return self._imagine(new_part(self.signature(whole_id), by, name))

    def _imagine(self, signature: Signature) -> int:
        signature.pk = next(self._unused_ids)
        self._signatures[signature.pk] = signature
        return signature.pk
