"""The queue of unknown signatures, which other signatures are like a given one, and a rule for it."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from django.db.models import QuerySet

from triage.classify import Category
from triage.classify.titles import Title
from triage.derive.labels.patterns import LONGEST_PATTERN, Matcher, searchable
from triage.models import Failure, Project, ProjectRule, Signature
from triage.teaching.similarity import TitleIndex

MOST_COMPARED = 1500
MOST_RULE_WORDS = 20
_WORD = re.compile(r"\w+")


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


def rule_text(examples: Sequence[Failure]) -> str:
    """The longest run of words that all the examples have, and that no id, name or time is part of."""
    if not examples:
        return ""
    first = examples[0].message
    pattern = Title.from_json(first.title_parts).pattern if first.title_parts else first.title
    steady = set(_WORD.findall(pattern.lower()))
    runs = [
        " ".join(list(words)[:MOST_RULE_WORDS])
        for line in f"{examples[0].evidence}\n{first.excerpt}".splitlines()
        for is_steady, words in groupby(line.split(), lambda word: _is_steady(word, steady))
        if is_steady
    ]
    logs = [searchable(each.message.text) for each in examples]
    for run in sorted(runs, key=len, reverse=True):
        if len(run) <= LONGEST_PATTERN and all(map(Matcher(ProjectRule.Kind.TEXT, run).evidence, logs)):
            return run
    return ""


def _is_steady(word: str, steady: set[str]) -> bool:
    parts = _WORD.findall(word.lower())
    return bool(parts) and steady.issuperset(parts)
