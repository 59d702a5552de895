"""The category and signature that hold for a failure."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from triage.models import Message, Project, Signature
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


def label_failures(project: Project, occurrences: list[Occurrence]) -> list[Label]:
    messages = [
        message
        for ids in in_batches({occurrence.message_id for occurrence in occurrences})
        for message in Message.objects.filter(pk__in=ids).defer("text", "excerpt", "facts")
    ]
    signatures = _signatures_by_key(project, messages)
    labels = {}
    for message in messages:
        signature = signatures[message.signature_key]
        labels[message.pk] = Label(
            signature.merged_into_id or signature.pk,
            message.category,
            message.cause,
            message.rule,
            message.evidence,
        )
    return [labels[occurrence.message_id] for occurrence in occurrences]


def _signatures_by_key(project: Project, messages: Iterable[Message]) -> dict[str, Signature]:
    examples = {message.signature_key: message for message in messages}
    found = {
        signature.key: signature
        for keys in in_batches(examples)
        for signature in project.signatures.filter(key__in=keys)
    }
    created = Signature.objects.bulk_create(
        Signature(
            project=project, key=key, title=message.title, category=message.category, cause=message.cause
        )
        for key, message in examples.items()
        if key not in found
    )
    return found | {signature.key: signature for signature in created}
