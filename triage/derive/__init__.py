"""Works out everything that follows from stored results. All of it can be rebuilt."""

from datetime import date
from typing import NamedTuple

from django.dispatch import Signal
from django.utils import timezone

from triage.derive.changes import PendingChanges
from triage.derive.failures import FailurePlan
from triage.derive.figures import ResultCounts, refresh_failure_figures
from triage.derive.latest_night import latest_night, nights_on_the_wrong_side
from triage.derive.signatures import refresh_signatures
from triage.derive.split_signatures import refresh_split_signatures
from triage.derive.titles import refresh_titles
from triage.derive.verdicts import Replay
from triage.lib.progress import Progress, no_progress
from triage.models import Project, Staleness
from triage.record.unused import drop_unused_variants

# Sent with `project` and `changes` once the figures are current, inside the same transaction.
derived = Signal()

STAGE, STEPS = "Preparing figures", 4


def derive(project: Project, progress: Progress = no_progress) -> None:
    """Brings the project's stale nights up to date. Readers see all of the change or none of it."""
    if not (project.nights.stale().exists() or nights_on_the_wrong_side(project).exists()):
        return
    with project.locked_with(lambda: _plan(project, progress)) as plan:
        if plan:  # or another worker got there first
            _save(project, plan)
    progress(STAGE, STEPS, STEPS)


class _Plan(NamedTuple):
    changes: PendingChanges
    latest_night: date | None
    parts: tuple[FailurePlan, ResultCounts, Replay]  # in the order to save them


def _plan(project: Project, progress: Progress) -> _Plan | None:
    """Does the work that reads every result of the changed nights. It writes nothing."""
    changes = PendingChanges.pending(project)
    if not changes.nights:
        return None
    project.latest_night = latest_night(project)  # the steps stop there
    progress(STAGE, 0, STEPS)
    failures = FailurePlan(project, changes)
    progress(STAGE, 1, STEPS)
    counts = ResultCounts(project, changes)
    progress(STAGE, 2, STEPS)
    replay = Replay(project, changes, failures.categories)
    progress(STAGE, 3, STEPS)
    return _Plan(changes, project.latest_night, (failures, counts, replay))


def _save(project: Project, plan: _Plan) -> None:
    project.latest_night, project.derived_at, project.uploaded_at = plan.latest_night, timezone.now(), None
    project.save(update_fields=["latest_night", "derived_at", "uploaded_at"])
    variant_ids = set(project.nights.stale().values_list("variant", flat=True))
    # A step may add nights to the changes for the steps after it.
    for part in plan.parts:
        part.save()
    for step in (refresh_failure_figures, refresh_signatures, refresh_titles, refresh_split_signatures):
        step(project, plan.changes)
    project.nights.stale().update(staleness=Staleness.FRESH, added_runs=None)
    derived.send(sender=Project, project=project, changes=plan.changes)
    drop_unused_variants(project, variant_ids)  # last, when nothing derived points at them
