"""Counts a renamed test's results under its present name. Each result still names the test that CI gave."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from triage.models import Failure, Result, Series, Staleness, Test
from triage.models.locks import require_lock
from triage.record.unused import drop_unused_series

MERGE_FIELDS = ["merged_into", "renamed_to", "merged_by", "merged_at"]


def merge_history(former: Test, kept: Test, by: User | None) -> None:
    require_lock(former.project_id)
    former.former_names.update(merged_into=kept)
    former.merged_into = former.renamed_to = kept
    former.merged_by, former.merged_at = by, timezone.now()
    former.save(update_fields=MERGE_FIELDS)
    for series in former.series.all():
        _move(series.results.all(), series, kept)


def unmerge_history(former: Test) -> None:
    """Names that were merged into `former` before it was merged go back with it."""
    require_lock(former.project_id)
    merged = Test.objects.filter(merged_into=former.merged_into_id)
    renamed_to = dict(merged.values_list("pk", "renamed_to"))
    names = {former.pk}
    while earlier := {pk for pk, target in renamed_to.items() if target in names} - names:
        names |= earlier
    for series in Series.objects.filter(test=former.merged_into_id):
        _move(series.results.filter(test__in=names), series, former)
    merged.filter(pk__in=names - {former.pk}).update(merged_into=former)
    former.merged_into = former.renamed_to = former.merged_by = former.merged_at = None
    former.save(update_fields=MERGE_FIELDS)


def _move(results: QuerySet[Result], source: Series, test: Test) -> None:
    if results.exists():
        target, _ = test.series.get_or_create(variant_id=source.variant_id, project_id=test.project_id)
        source.variant.nights.filter(date__in=results.values("night")).mark(Staleness.RESULTS)
        # Failures move now, because pages are read before the next derive and the old series may be gone.
        Failure.objects.filter(result__in=results).update(series=target, test=test)
        results.update(series=target)
    drop_unused_series(test.project, [source.pk])
