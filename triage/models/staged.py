"""Rows that a large import has committed, and that no query sees until the import publishes them all.

Only SQLite needs this, as it has one writer for all projects. `triage/record/staging.py` writes the rows.
"""

import time
from typing import Any, TypeVar

from django.db import connection, models, transaction

from triage.lib.sqlite_writers import STEP_SECONDS, give_way

Model = TypeVar("Model", bound=models.Model)

# Each has a `Published` manager. A table points only at those before it.
TABLES = tuple(
    f"triage_{name}"
    for name in ("variant", "message", "test", "series", "run", "delivery", "runfailure", "result", "attempt")
)
ROWS_DELETED_AT_ONCE = 200


class StagedRowsQuerySet(models.QuerySet["StagedRows"]):
    def discard(self) -> None:
        """Deletes the rows, in short transactions. Those that are left stay hidden."""
        while self.exists():
            with transaction.atomic():
                deadline = time.monotonic() + STEP_SECONDS
                for rows in sorted(self.all(), key=lambda each: -TABLES.index(each.table)):
                    if not rows.delete_until(deadline):
                        break
            give_way()


class StagedRows(models.Model):
    """A range of ids. No other writer can have one of them, as they come from one transaction."""

    project = models.ForeignKey("triage.Project", models.CASCADE, related_name="staged_rows")
    table = models.CharField(max_length=30)
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()

    objects = StagedRowsQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.table} {self.first_id} to {self.last_id}"

    def delete_until(self, deadline: float) -> bool:
        """Returns whether all have gone. The last id goes last, so that it is never given out again."""
        statement = f"DELETE FROM {connection.ops.quote_name(self.table)} WHERE id BETWEEN %s AND %s"
        with connection.cursor() as cursor:
            while self.first_id <= self.last_id:
                if time.monotonic() > deadline:
                    self.save()
                    return False
                cursor.execute(
                    statement, [self.first_id, min(self.first_id + ROWS_DELETED_AT_ONCE - 1, self.last_id)]
                )
                self.first_id += ROWS_DELETED_AT_ONCE
        self.delete()
        return True


class _IsPublished(models.Func):
    """The first test settles it, at almost no cost, for every row that is older than the import."""

    ranges = "FROM triage_stagedrows WHERE \"table\" = '%(table)s'"
    template = (
        f"(coalesce(%(expressions)s < (SELECT min(first_id) {ranges}), TRUE) "
        f"OR NOT EXISTS (SELECT 1 {ranges} AND %(expressions)s BETWEEN first_id AND last_id))"
    )
    output_field = models.BooleanField()


class Published(models.Manager[Model]):
    def get_queryset(self) -> Any:
        rows = super().get_queryset()
        if connection.vendor != "sqlite":
            return rows
        return rows.filter(_IsPublished("pk", table=self.model._meta.db_table))
