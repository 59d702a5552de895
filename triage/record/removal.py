"""Takes back runs that were stored by mistake, with whatever only they used."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import Signal

from triage.lib.wording import counted, plural
from triage.models import Attempt, Delivery, Project, Result, Run, RunFailure
from triage.models.bulk import id_list
from triage.record.results import take_out
from triage.record.runs import mark_changed, set_start, start_given_by
from triage.record.unused import drop_unused_messages, drop_unused_series, drop_unused_tests

# Sent with `project` and `runs` just before they are deleted, in the same transaction.
removing_runs = Signal()


@dataclass
class Removal:
    runs: int = 0
    results: int = 0
    tests: int = 0  # that had no other results, and went too
    kept_tests: int = 0  # that have no results left, but stay because a decision points at them

    def __str__(self) -> str:
        runs = f"{counted(self.runs, 'run')} and " if self.runs else ""
        told = f"Removed {runs}{counted(self.results, 'result')}."
        if self.tests:
            told += f" {counted(self.tests, 'test')} had no other results, and went too."
        if kept := self.kept_tests:
            told += f" {counted(kept, 'test')} with no results left {plural(kept, 'stays|stay')},"
            told += f" because a ticket or a decision points at {plural(kept, 'it|them')}."
        return told


class Losses(NamedTuple):
    """What removing some deliveries does to their runs."""

    whole: list[Run]  # they have no other delivery
    in_part: list[Run]
    # What two deliveries both report is stored once. A run whose other deliveries rely on that goes whole.
    entangled: list[Run]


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


def remove_deliveries(project: Project, deliveries: QuerySet[Delivery]) -> Removal:
    """Takes some files back out of their runs. See `Losses` for the runs that go whole."""
    removal = Removal()
    with project.locked():
        losses = losses_with(project, deliveries)
        for run in losses.in_part:
            with _tidying(project, [run], removal):
                own = list(deliveries.filter(run=run))
                removal.results += take_out(run, {each.pk for each in own})
                starts = list(filter(None, map(start_given_by, run.deliveries.all())))
                if starts and run.started_at in map(start_given_by, own):
                    set_start(project, run, min(starts))
        _remove(project, losses.whole + losses.entangled, removal)
    return removal


def losses_with(project: Project, deliveries: QuerySet[Delivery]) -> Losses:
    ids = id_list(deliveries.values_list("pk", flat=True))
    others = Delivery.objects.filter(run=OuterRef("pk")).exclude(pk__in=ids)
    has_others, relies = Exists(others), Exists(others.filter(repeats=True))
    runs = project.runs.filter(pk__in=Delivery.objects.filter(pk__in=ids).values("run"))
    return Losses(
        whole=list(runs.filter(~has_others)),
        in_part=list(runs.filter(has_others, ~relies)),
        entangled=list(runs.filter(relies)),
    )


def _remove(project: Project, runs: list[Run], removal: Removal) -> None:
    ids = id_list(run.pk for run in runs)
    removal.runs += len(runs)
    removal.results += Result.objects.filter(run__in=ids).count()
    with _tidying(project, runs, removal):
        removing_runs.send(sender=Run, project=project, runs=runs)
        project.runs.filter(pk__in=ids).delete()


@contextmanager
def _tidying(project: Project, runs: list[Run], removal: Removal) -> Iterator[None]:
    """Marks the runs' nights, and afterwards drops whatever they had used and nothing uses now."""
    ids = id_list(run.pk for run in runs)
    series_ids = set(Result.objects.filter(run__in=ids).values_list("series", flat=True).distinct())
    message_ids = {
        pk
        for model in (Result, Attempt, RunFailure)
        for pk in model.objects.filter(run__in=ids).order_by().values_list("message", flat=True).distinct()
        if pk
    }
    for run in {(run.variant_id, run.night): run for run in runs}.values():
        mark_changed(run, run.night)
    yield
    dropped, kept = drop_unused_tests(project, drop_unused_series(project, series_ids))
    drop_unused_messages(project, message_ids)
    removal.tests += dropped
    removal.kept_tests += kept
