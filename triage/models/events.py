"""The record of what changed, and when."""

from django.db import models

from triage.models.failures import Outage
from triage.models.projects import Project
from triage.models.runs import UNCHECKED, Run
from triage.models.tests import VERDICT_CHOICES, Series
from triage.stats.outages import OutageEnd


class EventKind(models.TextChoices):
    BEGAN_TO_FAIL = "began_to_fail"
    BROKE = "broke"
    TURNED_FLAKY = "turned_flaky"
    RECOVERED = "recovered"
    OUTAGE_BEGAN = "outage_began"
    OUTAGE_ENDED = "outage_ended"
    # The rest are not news. They complete the record, so that it gives each verdict as of any night.
    BECAME_HEALTHY = "became_healthy"
    BECAME_INACTIVE = "became_inactive"
    REVISED = "revised"  # the verdict stayed, but its date or its grounds changed


QUIET_KINDS = (EventKind.BECAME_HEALTHY, EventKind.BECAME_INACTIVE, EventKind.REVISED)


class Event(models.Model):
    """A change in one test's verdict in one variant, or the start or end of an outage. Derived.

    A night's events are written afresh whenever it is replayed, so their ids do not last.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="events", db_index=False)
    kind = models.CharField(max_length=20, choices=EventKind)
    # A test that first fails on Monday, and is called broken on Wednesday, has both dates.
    began_on = models.DateField()
    known_on = models.DateField()

    # For a test. The counts leave outages out, and are as of `known_on`.
    series = models.ForeignKey(Series, models.CASCADE, null=True, related_name="events", db_index=False)
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES, default="")
    previous_verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES, default="")  # none at first
    failures = models.PositiveIntegerField(default=0)  # in the stretch that began on `began_on`
    runs = models.PositiveIntegerField(default=0)
    earlier_failures = models.PositiveIntegerField(default=0)  # in the stretch before it
    earlier_runs = models.PositiveIntegerField(default=0)
    # Set if the test got worse, as on Series.
    last_good_run = models.ForeignKey(Run, null=True, related_name="+", **UNCHECKED)
    first_bad_run = models.ForeignKey(Run, null=True, related_name="+", **UNCHECKED)

    # For an outage.
    outage = models.ForeignKey(Outage, models.CASCADE, null=True, related_name="events")
    ending = models.CharField(
        max_length=12, choices=[(each.value, each.value) for each in OutageEnd], default=""
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["series", "known_on"], name="one_event_a_night")]
        indexes = [
            models.Index(fields=["project", "known_on"]),
            models.Index(
                fields=["project", "began_on"],
                condition=models.Q(first_bad_run__isnull=False),
                name="tests_that_got_worse",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.series or self.outage}: {self.get_kind_display().lower()} on {self.began_on}"
