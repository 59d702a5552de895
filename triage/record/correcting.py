"""Puts a stored run under another date, variant or id."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import OuterRef, QuerySet, Subquery

from triage.lib.errors import BadInput
from triage.models import Correction, Project, Result, Run, Series, Variant
from triage.models.bulk import id_list
from triage.record.identity import in_utc
from triage.record.runs import mark_changed, set_start
from triage.record.unused import drop_unused_series


def correct_runs(
    project: Project, runs: Iterable[Run], *, started_at: datetime | None = None, variant: str = ""
) -> None:
    """Corrects all of them or none, and marks the nights that they leave and join. Raises BadInput.

    A start with no offset is in the project's time zone.
    """
    ids = id_list(run.pk for run in runs)
    with project.locked():
        stored = list(project.runs.filter(pk__in=ids))
        if variant and stored:
            check_variant(project, stored, variant)
            target = project.variant_or_new(variant)
            _move(project, [run for run in stored if run.variant_id != target.pk], target)
        if start := in_utc(started_at, project.zone):
            for run in stored:
                set_start(project, run, start)


def check_variant(project: Project, runs: Iterable[Run], variant: str) -> None:
    """Raises BadInput if the move would give the variant two runs with one id."""
    there = project.runs.filter(variant__name__iexact=variant.strip())
    holders = {(origin, ci_id): pk for pk, origin, ci_id in there.values_list("pk", "origin", "ci_id")}
    for run in runs:
        if holders.setdefault((run.origin, run.ci_id), run.pk) != run.pk:
            raise BadInput(f"{variant} would have run {run} twice. If one is a copy, remove it instead.")


def hand_over_corrections(run: Run, ci_id: str) -> None:
    """For a run that is about to go by another id."""
    _corrections(run).update(ci_id=ci_id)


def _move(project: Project, runs: list[Run], variant: Variant) -> None:
    ids = id_list(run.pk for run in runs)
    results = Result.objects.filter(run__in=ids)
    tests = dict(results.values_list("series", "series__test").distinct())
    new = set(tests.values()) - set(variant.series.values_list("test", flat=True))
    Series.objects.bulk_create(Series(project=project, variant=variant, test_id=pk) for pk in sorted(new))
    former = Series.objects.filter(pk=OuterRef(OuterRef("series"))).values("test")
    results.update(series=Subquery(variant.series.filter(test=Subquery(former)).values("pk")))
    # Failures move now, because pages are read before the next derive and the old series may be gone.
    moved = Result.objects.filter(pk=OuterRef("result")).values("series")
    project.failures.filter(run__in=ids).update(variant=variant, series=Subquery(moved))
    drop_unused_series(project, tests)

    corrected = set(Correction.objects.filter(project=project).values_list("ci_id", flat=True))
    for run in runs:
        if run.ci_id in corrected:
            _corrections(run).update(variant=variant)
        mark_changed(run, run.night)
        run.variant = variant
        mark_changed(run, run.night)
    project.runs.filter(pk__in=ids).update(variant=variant)


def _corrections(run: Run) -> QuerySet[Correction]:
    """Those of single failures, which name their run instead of pointing at it."""
    return Correction.objects.filter(variant=run.variant_id, origin=run.origin, ci_id=run.ci_id)
