"""Keeps a build's row true when its runs are removed, so that it can be loaded again."""

from collections.abc import Sequence

from ingest.models import SourceBuild
from triage.models import Project, Run

RESULTS_REMOVED = "Results of this build were removed."


def forget_runs(project: Project, runs: Sequence[Run], **_: object) -> None:
    """The build stays loaded, or the next poll would undo the removal. If made to wait, it is read whole."""
    removed = {run.pk for run in runs if run.origin}
    if not removed:
        return
    builds = SourceBuild.objects.filter(source__project=project)
    for pk, run_pks in list(builds.values_list("pk", "run_pks")):
        if removed.intersection(run_pks):
            left = sorted(set(run_pks) - removed)
            builds.filter(pk=pk).update(run_pks=left, already_read={}, warnings=RESULTS_REMOVED)
