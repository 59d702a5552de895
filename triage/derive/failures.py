"""Keeps one Failure for each failing result and each failure of a run."""

from datetime import date
from typing import Any

from triage.derive.changes import PendingChanges, by_month
from triage.derive.labels import Label, Occurrence, label_failures
from triage.derive.labels.grouping import PlannedGrouping
from triage.models import Failure, Project, Result, RunFailure, SignatureNight
from triage.models.bulk import in_batches, insert_rows, update_rows
from triage.reported.outcomes import FAILING

COLUMNS = (*Occurrence._fields, *Label._fields)
SIGNATURE_COLUMN, CATEGORY_COLUMN = COLUMNS.index("signature_id"), COLUMNS.index("category")


class FailurePlan:
    def __init__(self, project: Project, changes: PendingChanges) -> None:
        self._project, self._changes = project, changes
        self._grouping = PlannedGrouping(project)
        self._gone: list[int] = []
        self._altered: list[tuple[Any, ...]] = []  # each with its id last
        self._new: list[tuple[Any, ...]] = []
        for _, nights in by_month(changes.nights):
            self._compare(nights)

    @property
    def categories(self) -> dict[int, str]:
        """By result id, for the failures that it will write."""
        return {row[0]: row[CATEGORY_COLUMN] for row in (*self._altered, *self._new) if row[0]}

    def save(self) -> None:
        real_ids = self._grouping.save()
        self._changes.signature_ids = {real_ids.get(pk, pk) for pk in self._changes.signature_ids}

        def with_real_id(row: tuple[Any, ...]) -> tuple[Any, ...]:
            pk = row[SIGNATURE_COLUMN]
            return (*row[:SIGNATURE_COLUMN], real_ids.get(pk, pk), *row[SIGNATURE_COLUMN + 1 :])

        for ids in in_batches(self._gone):
            Failure.objects.filter(pk__in=ids).delete()
        update_rows(Failure, COLUMNS, map(with_real_id, self._altered))
        new = ((self._project.pk, *with_real_id(row)) for row in self._new)
        insert_rows(Failure, ["project_id", *COLUMNS], new)

    def _compare(self, nights: list[date]) -> None:
        project, signature_ids = self._project, self._changes.signature_ids
        occurrences = _occurrences(project, nights)
        labels = label_failures(project, occurrences, self._grouping)
        # The first two columns say which failure a row is.
        wanted = {each[:2]: (*each, *label) for each, label in zip(occurrences, labels, strict=True)}
        signature_ids.update(label.signature_id for label in labels)

        # A removed run took its failures with it, so only the figures know what signatures they had.
        counted = SignatureNight.objects.filter(project=project, night__in=nights)
        signature_ids.update(counted.values_list("signature", flat=True).distinct())

        for pk, *columns in project.failures.filter(night__in=nights).values_list("pk", *COLUMNS):
            signature_ids.add(columns[SIGNATURE_COLUMN])
            row = wanted.pop(tuple(columns[:2]), None)
            if row is None:
                self._gone.append(pk)
            elif row != tuple(columns):
                self._altered.append((*row, pk))
        self._new += wanted.values()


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
