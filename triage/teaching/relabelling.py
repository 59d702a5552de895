"""Brings failures and figures into line with what was just taught."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from triage.derive import derive
from triage.models import Failure, Project, Staleness
from triage.models.teaching import Lesson
from triage.wakeups import wake

# More than this many nights would keep someone waiting for their page.
FEW_NIGHTS = 45

User = Any  # whoever is signed in, or None for a command


def relabel(project: Project, failures: QuerySet[Failure]) -> None:
    """Has the next `derive` label these failures again. Hold the project's lock."""
    project.nights.filter(date__in=failures.values("night")).mark(Staleness.LABELS)


def mark_undone(lesson: Lesson, user: User) -> None:
    """Undoing twice keeps the first one's name and time."""
    type(lesson).objects.live().filter(pk=lesson.pk).update(undone_at=timezone.now(), undone_by=user)


def catch_up(project: Project) -> bool:
    """Derives now if that is quick, and returns True. Otherwise it leaves the work to a worker."""
    if project.nights.stale().values("date").distinct().count() > FEW_NIGHTS:
        wake("triage.derive_project", project.pk)
        return False
    derive(project)
    return True
