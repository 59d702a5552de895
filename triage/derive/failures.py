"""Keeps one Failure for each failing result and each failure of a run."""

from datetime import date

from triage.derive.changes import PendingChanges, by_month
from triage.derive.labels import Label, Occurrence, label_failures
from triage.models import Failure, Project, Result, RunFailure, SignatureNight
from triage.models.bulk import in_batches, insert_rows, update_rows
from triage.reported.outcomes import FAILING

COLUMNS = (*Occurrence._fields, *Label._fields)
SIGNATURE_COLUMN = COLUMNS.index("signature_id")


def refresh_failures(project: Project, changes: PendingChanges) -> None:
    for _, nights in by_month(changes.nights):
        occurrences = _occurrences(project, nights)
        labels = label_failures(project, occurrences)
        # The first two columns say which failure a row is.
        wanted = {each[:2]: (*each, *label) for each, label in zip(occurrences, labels, strict=True)}
        changes.signature_ids.update(label.signature_id for label in labels)

        # A removed run took its failures with it, so only the figures know what signatures they had.
        counted = SignatureNight.objects.filter(project=project, night__in=nights)
        changes.signature_ids.update(counted.values_list("signature", flat=True).distinct())

        gone, altered = [], []
        for pk, *columns in project.failures.filter(night__in=nights).values_list("pk", *COLUMNS):
            changes.signature_ids.add(columns[SIGNATURE_COLUMN])
            row = wanted.pop(tuple(columns[:2]), None)
            if row is None:
                gone.append(pk)
            elif row != tuple(columns):
                altered.append((*row, pk))
        for ids in in_batches(gone):
            Failure.objects.filter(pk__in=ids).delete()
        update_rows(Failure, COLUMNS, altered)
        insert_rows(Failure, ["project_id", *COLUMNS], [(project.pk, *row) for row in wanted.values()])


def _occurrences(project: Project, nights: list[date]) -> list[Occurrence]:
    runs = project.runs.filter(night__in=nights)
    results = Result.objects.filter(run__in=runs, outcome__in=FAILING).values_list(
        "pk",
        "run_id",
        "series__variant_id",
        "night",
        "series__test__suite",
        "series__test_id",
        "series_id",
        "inherited",
        "duration",
        "message_id",
    )
    run_failures = RunFailure.objects.filter(run__in=runs).values_list(
        "pk", "run_id", "run__variant_id", "run__night", "suite", "message_id"
    )
    return [Occurrence(row[0], None, *row[1:]) for row in results] + [
        Occurrence(None, pk, run_id, variant_id, night, suite, None, None, False, None, message_id)
        for pk, run_id, variant_id, night, suite, message_id in run_failures
    ]
