"""The labels that `derive` would give failures that are not stored. Nothing is written."""

from collections.abc import Collection
from functools import cache
from itertools import count

from triage.derive.labels import Label, Labeller, built_in_label
from triage.derive.labels.grouping import PlannedGrouping
from triage.models import Message, Project
from triage.models.bulk import in_batches


class LabelPreview:
    """A message or signature that the project does not have yet gets a negative id, which matches no row."""

    def __init__(self, project: Project, messages: Collection[Message]) -> None:
        grouping, unused_ids = PlannedGrouping(project), count(-1, -1)
        self.signature = cache(grouping.signature)
        for message in messages:
            message.pk = message.pk or next(unused_ids)
        self._labeller = Labeller(project, grouping, {each.pk: each for each in messages}.__getitem__)
        for batch in in_batches(messages):
            ids = grouping.signature_ids(batch)
            built_in = {each.pk: built_in_label(each, ids[each.signature_key]) for each in batch}
            self._labeller.add(built_in, ((each.pk, each.text) for each in batch))

    def label(self, message: Message, suite: str) -> Label:
        return self._labeller.label(message.pk, suite, None)
