"""Undoes a correction, rule, merge or split. Its row stays, and records who undid it and when."""

from django.utils import timezone

from triage.models import Correction, Merge, ProjectRule, Split
from triage.teaching.merging import settle_merges
from triage.teaching.relabelling import User, relabel, relabel_family

AnyOverride = Correction | ProjectRule | Merge | Split


def undo(override: AnyOverride, user: User = None) -> bool:
    """Returns False if it was undone already. The next `derive` restores the failures."""
    project = override.project
    with project.locked():
        live = type(override).objects.live().filter(pk=override.pk)
        if not live.update(undone_at=timezone.now(), undone_by=user):
            return False
        if isinstance(override, Correction | ProjectRule):
            relabel(project, project.failures.filter(rule=override.rule_id))
        else:
            relabel_family(override.signature.current())
            settle_merges(project)
        return True
