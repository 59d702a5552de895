"""Works out everything that follows from stored results. All of it can be rebuilt."""

from django.dispatch import Signal
from django.utils import timezone

from triage.derive.changes import PendingChanges
from triage.derive.failures import refresh_failures
from triage.derive.figures import refresh_failure_figures, refresh_result_figures
from triage.derive.latest_night import latest_night, nights_on_the_wrong_side
from triage.derive.signatures import refresh_signatures
from triage.derive.split_signatures import refresh_split_signatures
from triage.derive.titles import refresh_titles
from triage.derive.verdicts import refresh_outages_and_verdicts
from triage.lib.progress import Progress, no_progress
from triage.models import Project, Staleness
from triage.record.unused import drop_unused_variants

# Sent with `project` and `changes` once the figures are current, inside the same transaction.
derived = Signal()


def derive(project: Project, progress: Progress = no_progress) -> None:
    """Brings the project's stale nights up to date. Readers see all of the change or none of it."""
    if not (project.nights.stale().exists() or nights_on_the_wrong_side(project).exists()):
        return
    with project.locked():
        nights_on_the_wrong_side(project).mark(Staleness.LABELS)
        changes = PendingChanges.pending(project)
        if not changes.nights:  # another worker got there first
            return
        project.latest_night = latest_night(project)
        project.save(update_fields=["latest_night"])  # the steps stop there
        variant_ids = set(project.nights.stale().values_list("variant", flat=True))
        # A step may add nights to `changes` for the steps after it.
        steps = [
            refresh_failures,
            refresh_result_figures,
            refresh_outages_and_verdicts,
            refresh_failure_figures,
            refresh_signatures,
            refresh_titles,
            refresh_split_signatures,
        ]
        for done, step in enumerate(steps):
            progress("Preparing figures", done, len(steps))
            step(project, changes)
        project.nights.stale().update(staleness=Staleness.FRESH, added_runs=None)
        project.derived_at, project.uploaded_at = timezone.now(), None
        project.save(update_fields=["derived_at", "uploaded_at"])
        derived.send(sender=Project, project=project, changes=changes)
        drop_unused_variants(project, variant_ids)  # last, when nothing derived points at them
