"""Works out each failure's category and signature, after project rules, corrections, merges and splits."""

from collections import defaultdict
from datetime import date
from functools import cache
from typing import NamedTuple

from triage.derive.labels.corrections import SignatureCorrections, latest, single_corrections
from triage.derive.labels.grouping import Grouping
from triage.derive.labels.patterns import Matcher, searchable
from triage.derive.labels.resources import resource_of
from triage.models import Correction, Dimension, Message, Move, Project, ProjectRule, Signature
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


class _Classified(NamedTuple):
    """What the built-in rules made of a message."""

    pk: int
    signature_key: str
    title: str
    category: str
    cause: str
    rule: str
    evidence: str


def label_failures(project: Project, occurrences: list[Occurrence]) -> list[Label]:
    """The latest correction wins, then the newest project rule that matches, then the built-in rules."""
    if not occurrences:
        return []
    labeller = _Labeller(project, {occurrence.message_id for occurrence in occurrences})
    singles = single_corrections(project, {occurrence.night for occurrence in occurrences})
    shared = cache(labeller.label)
    return [
        shared(each.message_id, each.suite, singles.get((each.result_id, each.run_failure_id)))
        for each in occurrences
    ]


class _Labeller:
    def __init__(self, project: Project, message_ids: set[int]) -> None:
        self._grouping = Grouping(project)
        self._corrections = SignatureCorrections(project)
        self._resource_of = cache(lambda pk: resource_of(Message.objects.get(pk=pk)))
        self._moves: dict[int, list[Move]] = defaultdict(list)
        rules = ProjectRule.objects.live().filter(project=project).order_by("-pk")
        matchers = [(rule, Matcher(rule.kind, rule.pattern)) for rule in rules]
        self._ruled: dict[int, Label] = {}
        for ids in in_batches(sorted(message_ids)):
            batch = Message.objects.filter(pk__in=ids)
            self._add(project, [_Classified(*row) for row in batch.values_list(*_Classified._fields)])
            if matchers:
                for pk, text in batch.values_list("pk", "text").iterator(chunk_size=50):
                    self._ruled[pk] = _by_project_rule(self._ruled[pk], searchable(text), matchers)
            if self._corrections:
                for move in Move.objects.filter(message__in=ids):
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

    def _add(self, project: Project, messages: list[_Classified]) -> None:
        ids = _signature_ids(project, messages)
        for each in messages:
            self._ruled[each.pk] = Label(
                ids[each.signature_key], each.category, each.cause, each.rule, each.evidence
            )


def _by_project_rule(built_in: Label, log: bytes, matchers: list[tuple[ProjectRule, Matcher]]) -> Label:
    for rule, matcher in matchers:
        if (evidence := matcher.evidence(log)) is not None:
            return Label(built_in.signature_id, rule.category, rule.cause, rule.rule_id, evidence)
    return built_in


def _signature_ids(project: Project, messages: list[_Classified]) -> dict[str, int]:
    examples = {message.signature_key: message for message in messages}
    found = dict(project.signatures.filter(key__in=examples).values_list("key", "pk"))
    created = Signature.objects.bulk_create(
        Signature(
            project=project, key=key, title=message.title, category=message.category, cause=message.cause
        )
        for key, message in examples.items()
        if key not in found
    )
    return found | {signature.key: signature.pk for signature in created}
