"""Takes back runs that were stored by mistake, with whatever only they used."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count
from django.dispatch import Signal

from triage.models import Attempt, Project, Result, Run, RunFailure
from triage.models.bulk import id_list
from triage.record.runs import mark_changed
from triage.record.unused import drop_unused_messages, drop_unused_series, drop_unused_tests

# Sent with `project` and `runs` just before they are deleted, in the same transaction.
removing_runs = Signal()


@dataclass
class Removal:
    runs: int = 0
    results: int = 0
    tests: int = 0  # that had no other results, and went too
    kept_tests: int = 0  # that have no results left, but stay because a decision points at them


def remove_runs(runs: Iterable[Run]) -> Removal:
    """Removes each project's runs together or not at all, and passes over any that are already gone.

    The next `derive` recounts their nights, and drops their variants if nothing else uses them.
    """
    ids_by_project = defaultdict(list)
    for run in runs:
        ids_by_project[run.project_id].append(run.pk)
    removal = Removal()
    for project in Project.objects.filter(pk__in=ids_by_project):
        with project.locked():
            _remove(project, list(project.runs.filter(pk__in=id_list(ids_by_project[project.pk]))), removal)
    return removal


def _remove(project: Project, runs: list[Run], removal: Removal) -> None:
    ids = id_list(run.pk for run in runs)
    results_by_series = dict(Result.objects.filter(run__in=ids).values_list("series").annotate(Count("pk")))
    message_ids = {
        pk
        for model in (Result, Attempt, RunFailure)
        for pk in model.objects.filter(run__in=ids).order_by().values_list("message", flat=True).distinct()
        if pk
    }
    removing_runs.send(sender=Run, project=project, runs=runs)
    for run in {(run.variant_id, run.night): run for run in runs}.values():
        mark_changed(run, run.night)
    project.runs.filter(pk__in=ids).delete()

    dropped, kept = drop_unused_tests(project, drop_unused_series(project, results_by_series))
    drop_unused_messages(project, message_ids)
    removal.runs += len(runs)
    removal.results += sum(results_by_series.values())
    removal.tests += dropped
    removal.kept_tests += kept
