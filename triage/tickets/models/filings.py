"""Tickets that are waiting to be filed, and what became of them."""

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from triage.models.jobs import Job
from triage.tickets.models.tickets import Target, Ticket
from triage.tickets.models.trackers import Tracker


class Filing(Target, Job):
    class Stage(models.TextChoices):
        WAITING = "waiting"
        # It was sent, no answer came, and the tracker cannot show that it is absent. A person decides.
        UNSURE = "unsure"
        REFUSED = "refused"
        FILED = "filed"
        CANCELLED = "cancelled"

    tracker = models.ForeignKey(Tracker, models.CASCADE, related_name="filings")
    # A random id written into the ticket's body, by which a second click or a retry finds the first.
    marker = models.UUIDField(default=uuid.uuid4)
    # For tests that broke together: the ids of the others, to which it is linked as well as to `test`.
    other_tests = models.JSONField(default=list)
    title = models.TextField()
    body = models.TextField()
    labels = models.JSONField(default=list)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.WAITING)
    sent_at = models.DateTimeField(null=True)  # set while a write may have reached the tracker
    error = models.TextField(default="")
    ticket = models.ForeignKey(Ticket, models.SET_NULL, null=True, related_name="filings")
    night = models.DateField(null=True)  # if filed automatically, the night whose cap it uses
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta(Target.Meta):
        constraints = [
            *Target.Meta.constraints,
            models.UniqueConstraint(fields=["tracker", "marker"], name="one_filing_a_marker"),
        ]

    def __str__(self) -> str:
        return self.title
