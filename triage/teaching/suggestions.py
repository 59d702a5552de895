"""The queue of unknown signatures, and which other signatures are like a given one."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from triage.classify import Category
from triage.models import Project, Signature
from triage.teaching.similarity import TitleIndex

MOST_COMPARED = 1500


class SimilarSignature(NamedTuple):
    signature: Signature
    similarity: float


def by_size(project: Project) -> QuerySet[Signature]:
    """Signatures that have failures, the largest first."""
    return project.signatures.filter(failure_count__gt=0, merged_into=None).order_by("-failure_count", "key")


def unknown_signatures(project: Project) -> QuerySet[Signature]:
    return by_size(project).filter(category=Category.UNKNOWN)


def suggestions_for(project: Project, unknown: Sequence[Signature]) -> list[SimilarSignature | None]:
    """For each, the most similar signature that has a category, if any is similar at all."""
    labelled = by_size(project).exclude(category=Category.UNKNOWN)
    return [next(iter(alike), None) for alike in _most_like(labelled, unknown, 1)]


def similar_to(signature: Signature, count: int) -> list[SimilarSignature]:
    return _most_like(by_size(signature.project).exclude(pk=signature.pk), [signature], count)[0]


def _most_like(
    candidates: QuerySet[Signature], signatures: Sequence[Signature], count: int
) -> list[list[SimilarSignature]]:
    rows = list(candidates.values_list("pk", "title")[:MOST_COMPARED])
    index = TitleIndex([title for _, title in rows])
    found = [index.most_like(signature.title, count) for signature in signatures]
    chosen = Signature.objects.in_bulk({rows[place][0] for alike in found for place, _ in alike})
    return [[SimilarSignature(chosen[rows[place][0]], score) for place, score in alike] for alike in found]
