"""Taking any lesson back. The row stays, with who undid it and when."""

from django.db import transaction
from django.utils import timezone

from triage.models import Correction, Merge, ProjectRule, Split
from triage.teaching.merging import settle_merges
from triage.teaching.relabelling import User, relabel, relabel_family

AnyLesson = Correction | ProjectRule | Merge | Split


@transaction.atomic
def undo(lesson: AnyLesson, user: User = None) -> bool:
    """Returns False if it was undone already. The next `derive` restores the failures."""
    project = lesson.project
    project.lock()
    if not type(lesson).objects.live().filter(pk=lesson.pk).update(undone_at=timezone.now(), undone_by=user):
        return False
    if isinstance(lesson, Correction | ProjectRule):
        relabel(project, project.failures.filter(rule=lesson.rule_id))
    else:
        relabel_family(lesson.signature.current())
        settle_merges(project)
    return True
