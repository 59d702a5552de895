"""Derives a project again from what CI reported."""

from triage.data.reclassifying import reclassify_messages
from triage.derive import derive
from triage.lib.progress import Progress, no_progress
from triage.models import Project
from triage.record.runs import recut_nights


def rebuild(project: Project, progress: Progress = no_progress) -> None:
    reclassify_messages(project, progress)
    recut_nights(project)
    derive(project, progress)
