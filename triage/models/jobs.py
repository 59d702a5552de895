"""Work that must not be lost with a message or a worker."""

from datetime import timedelta
from typing import Self, TypeVar

from django.db import models
from django.utils import timezone

Kind = TypeVar("Kind", bound="Job")


class JobQuerySet(models.QuerySet[Kind]):
    def due(self) -> Self:
        return self.filter(next_attempt_at__lte=timezone.now())

    def claim(self, pk: int, lease: timedelta) -> Kind | None:
        """The job, for the one worker that gets it. If that worker dies, it is due again after `lease`."""
        taken = self.due().filter(pk=pk)
        if taken.update(next_attempt_at=timezone.now() + lease, attempts=models.F("attempts") + 1):
            return self.filter(pk=pk).first()
        return None


class Job(models.Model):
    # Null once there is nothing left to try.
    next_attempt_at = models.DateTimeField(null=True, default=timezone.now, db_index=True, editable=False)
    attempts = models.PositiveIntegerField(default=0, editable=False)

    objects = JobQuerySet.as_manager()

    class Meta:
        abstract = True
