"""Takes back runs that were stored by mistake, such as into the wrong variant or under a wrong date."""

from collections.abc import Iterable

from triage.models import Run, Series
from triage.models.bulk import in_batches
from triage.record.runs import mark_changed


def remove_runs(runs: Iterable[Run]) -> None:
    """The next `derive` recounts their nights."""
    for run in runs:
        with run.project.locked():
            series_ids = list(run.results.values_list("series", flat=True))
            mark_changed(run, run.night)
            run.delete()
            for ids in in_batches(series_ids):
                Series.objects.filter(pk__in=ids).without_results().delete()
