"""Project rules: trying one out, and adding it. Callers check permissions."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, Max

from triage.derive.labels.patterns import Matcher, searchable
from triage.models import Failure, ProjectRule, Signature
from triage.models.bulk import in_batches
from triage.models.teaching import BY_CORRECTION
from triage.teaching.choices import check_label
from triage.teaching.relabelling import User, relabel

MOST_SHOWN = 25


class Relabelling(NamedTuple):
    """Failures of one signature that a new rule would relabel, with their present label."""

    signature: Signature
    category: str
    cause: str
    failures: int
    evidence: str


@dataclass
class RulePreview:
    changed: int = 0
    already_so: int = 0
    corrected: int = 0  # matches that keep a correction, which outranks any rule
    signatures: int = 0
    changes: list[Relabelling] = field(default_factory=list)  # the largest

    @property
    def matched(self) -> int:
        return self.changed + self.already_so + self.corrected


def preview_rule(rule: ProjectRule) -> RulePreview:
    """What saving the rule would do to past failures. It changes nothing. Raises BadInput."""
    evidence = _matches(rule)
    preview = RulePreview()
    changes: Counter[tuple[int, str, str]] = Counter()
    examples = {}
    for ids in in_batches(evidence):
        failures = Failure.objects.listed().filter(message__in=ids)
        groups = failures.values_list("signature", "category", "cause", "rule", "message").annotate(
            Count("pk")
        )
        for signature_id, category, cause, decided_by, message_id, count in groups:
            if (category, cause) == (rule.category, rule.cause):
                preview.already_so += count
            elif decided_by.startswith(BY_CORRECTION):
                preview.corrected += count
            else:
                changes[signature_id, category, cause] += count
                examples[signature_id, category, cause] = evidence[message_id]
    largest = changes.most_common(MOST_SHOWN)
    signatures = Signature.objects.in_bulk({group[0] for group, _ in largest})
    preview.changed = changes.total()
    preview.signatures = len({group[0] for group in changes})
    preview.changes = [
        Relabelling(signatures[group[0]], *group[1:], count, examples[group]) for group, count in largest
    ]
    return preview


def add_rule(rule: ProjectRule, user: User = None) -> None:
    """Saves a new rule, which the next `derive` applies to past failures. Raises BadInput."""
    project = rule.project
    newest = project.messages.aggregate(pk=Max("pk", default=0))["pk"]
    matched = _matches(rule)  # it reads every message, so it stays outside the transaction
    with project.locked():
        rule.created_by = user
        rule.save()
        for ids in in_batches(matched):
            relabel(project, Failure.objects.filter(message__in=ids))
        relabel(project, project.failures.filter(message__gt=newest))


def _matches(rule: ProjectRule) -> dict[int, str]:
    """The matching line of each message that has one."""
    check_label(rule.category, rule.cause)
    matcher = Matcher(rule.kind, rule.pattern)
    texts = rule.project.messages.values_list("pk", "text").iterator(chunk_size=200)
    return {pk: line for pk, text in texts if (line := matcher.evidence(searchable(text))) is not None}
