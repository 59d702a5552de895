"""Derives a project again from what CI reported."""

from django.db import transaction

from triage.data.reclassifying import reclassify_messages
from triage.derive import derive
from triage.lib.progress import Progress, no_progress
from triage.models import Project, Staleness
from triage.record.runs import night_of_run, save_in_its_night


def rebuild(project: Project, progress: Progress = no_progress) -> None:
    reclassify_messages(project, progress)
    recut_nights(project)
    derive(project, progress)


def recut_nights(project: Project) -> None:
    """Puts each run in the night that the project's time zone and cut-over hour now give it."""
    with transaction.atomic():
        project.lock()
        for run in project.runs.all():
            if run.night != night_of_run(project, run):
                save_in_its_night(project, run)
        project.nights.mark(Staleness.RESULTS)
