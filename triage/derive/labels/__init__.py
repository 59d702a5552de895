"""Works out each failure's category and signature, after project rules, corrections, merges and splits."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cache
from typing import NamedTuple

from triage.derive.labels.corrections import SignatureCorrections, latest, single_corrections
from triage.derive.labels.grouping import BaseGrouping, Classified, PlannedGrouping
from triage.derive.labels.patterns import Matcher, searchable
from triage.derive.labels.resources import resource_of
from triage.models import Correction, Dimension, Message, Move, Project, ProjectRule
from triage.models.bulk import in_batches


class Occurrence(NamedTuple):
    """Where and how something failed: the columns of a Failure that come from what CI reported."""

    result_id: int | None
    run_failure_id: int | None
    run_id: int
    variant_id: int
    night: date
    suite: str
    test_id: int | None
    series_id: int | None
    inherited: bool
    duration: float | None
    message_id: int


class Label(NamedTuple):
    signature_id: int
    category: str
    cause: str
    rule: str
    evidence: str


def label_failures(project: Project, occurrences: list[Occurrence], grouping: PlannedGrouping) -> list[Label]:
    """The latest correction wins, then the newest project rule that matches, then the built-in rules."""
    if not occurrences:
        return []
    labeller = _stored_labeller(project, grouping, {occurrence.message_id for occurrence in occurrences})
    singles = single_corrections(project, {occurrence.night for occurrence in occurrences})
    shared = cache(labeller.label)
    return [
        shared(each.message_id, each.suite, singles.get((each.result_id, each.run_failure_id)))
        for each in occurrences
    ]


class Labeller:
    """Applies a project's overrides to the messages that were added to it. It writes nothing itself."""

    def __init__(
        self, project: Project, grouping: BaseGrouping, message_of: Callable[[int], Message]
    ) -> None:
        self._grouping = grouping
        self._corrections = SignatureCorrections(project)
        self._resource_of = cache(lambda pk: resource_of(message_of(pk)))
        self._moves: dict[int, list[Move]] = defaultdict(list)
        rules = ProjectRule.objects.live().filter(project=project).order_by("-pk")
        self._matchers = [(rule, Matcher(rule.kind, rule.pattern)) for rule in rules]
        self._ruled: dict[int, Label] = {}

    def add(self, built_in: Mapping[int, Label], texts: Iterable[tuple[int, str]]) -> None:
        """One batch of messages, by id. The texts are read only if the project has rules."""
        self._ruled |= built_in
        if self._matchers:
            for pk, text in texts:
                self._ruled[pk] = _by_project_rule(built_in[pk], searchable(text), self._matchers)
        if self._corrections:
            for move in Move.objects.filter(message__in=list(built_in)):
                self._moves[move.message_id].append(move)

    def label(self, message_id: int, suite: str, single: Correction | None) -> Label:
        def name_of(dimension: str) -> str:
            return suite if dimension == Dimension.SUITE else self._resource_of(message_id)

        ruled = self._ruled[message_id]
        place = self._grouping.place(ruled.signature_id, name_of)
        reaching = self._corrections.of(place.corrected_by)
        corrections = [
            single,
            *(each for each in reaching if each.created_at >= place.corrected_by[each.signature_id]),
        ]
        for move in self._moves.get(message_id, ()):
            corrections += self._corrections.of(
                self._grouping.with_parts(move.signature_id, name_of), move.moved_at
            )
        if winner := latest(corrections):
            return Label(place.signature_id, winner.category, winner.cause, winner.rule_id, ruled.evidence)
        return Label(place.signature_id, *ruled[1:])


def _stored_labeller(project: Project, grouping: PlannedGrouping, message_ids: set[int]) -> Labeller:
    labeller = Labeller(project, grouping, lambda pk: Message.objects.get(pk=pk))
    for ids in in_batches(sorted(message_ids)):
        batch = Message.objects.filter(pk__in=ids)
        messages = [Classified(*row) for row in batch.values_list(*Classified._fields)]
        signature_ids = grouping.signature_ids(messages)
        built_in = {each.pk: built_in_label(each, signature_ids[each.signature_key]) for each in messages}
        labeller.add(built_in, batch.values_list("pk", "text").iterator(chunk_size=50))
    return labeller


def built_in_label(message: Message | Classified, signature_id: int) -> Label:
    return Label(signature_id, message.category, message.cause, message.rule, message.evidence)


def _by_project_rule(built_in: Label, log: bytes, matchers: list[tuple[ProjectRule, Matcher]]) -> Label:
    for rule, matcher in matchers:
        if (evidence := matcher.evidence(log)) is not None:
            return Label(built_in.signature_id, rule.category, rule.cause, rule.rule_id, evidence)
    return built_in
