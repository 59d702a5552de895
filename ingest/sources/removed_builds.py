"""Removing a source or its builds' results, and loading them again."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from ingest.models import Source, SourceBuild
from ingest.models.sources import SourceBuildQuerySet
from triage.lib.wakeups import wake
from triage.models import Project, Run
from triage.models.bulk import id_list
from triage.record.removal import remove_runs
from triage.record.unused import drop_unused_variants

State = SourceBuild.State


class Runs(NamedTuple):
    own: QuerySet[Run]
    shared: QuerySet[Run]  # another source selects their builds too


def runs_of(source: Source, builds: QuerySet[SourceBuild] | None = None) -> Runs:
    """The runs that these builds, or all of the source's, were stored as."""
    others = SourceBuild.objects.selected().filter(source__project=source.project_id).exclude(source=source)
    ids = SourceBuild.objects.filter(pk__in=source.builds.all() if builds is None else builds).run_pks()
    shared = ids & others.run_pks()
    return Runs(*(source.project.runs.filter(pk__in=id_list(each)) for each in (ids - shared, shared)))


def remove_source(source: Source, with_results: bool) -> int:
    """Returns how many runs went."""
    with source.project.locked():
        runs = list(runs_of(source).own) if with_results else []
        Source.objects.filter(pk=source.pk).delete()
        drop_unused_variants(source.project, [source.variant_id])
        return remove_results(source.project, runs)


def left_out_for(source: Source, reason: str) -> SourceBuildQuerySet:
    return source.builds.left_out().filter(left_out=reason)


def remove_left_out(source: Source, reason: str) -> int:
    """The builds are forgotten too, so they load again if the source ever selects them."""
    with source.project.locked():
        builds = left_out_for(source, reason)
        runs = list(runs_of(source, builds).own)
        builds.delete()
        return remove_results(source.project, runs)


def remove_results(project: Project, runs: Sequence[Run]) -> int:
    if count := remove_runs(runs).runs:
        wake("triage.derive_project", project.pk)
    return count


def forget_runs(project: Project, runs: Sequence[Run], **_: object) -> None:
    """Notes that these runs' builds lack results, so that no poll undoes the removal."""
    removed = {run.pk for run in runs if run.origin}
    if not removed:
        return
    builds = SourceBuild.objects.filter(source__project=project)
    for pk, run_pks in list(builds.values_list("pk", "run_pks")):
        if removed.intersection(run_pks):
            left = sorted(set(run_pks) - removed)
            builds.filter(pk=pk).update(
                state=State.REMOVED, run_pks=left, already_read={}, error="", warnings=""
            )


def load_again(builds: QuerySet[SourceBuild]) -> int:
    """Makes those whose results were removed due now."""
    removed = builds.filter(state=State.REMOVED, left_out="")
    return removed.update(state=State.WAITING, next_attempt_at=timezone.now(), tries=0)
