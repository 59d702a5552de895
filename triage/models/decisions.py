"""What maintainers decide in the inbox. A decision on a signature follows it into a merge."""

from collections.abc import Sequence
from typing import Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from triage.models.failures import Signature
from triage.models.projects import Project
from triage.models.tests import Test

MAX_NOTE_LENGTH = 2000
MAX_PATTERN_LENGTH = 300


class DecidedCluster(models.Model):
    """Tests that broke together, as they were when somebody last decided on them.

    Clusters are found afresh from the results. This is what their decisions point at.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    night = models.DateField()
    tests = models.ManyToManyField(Test, related_name="+")
    title = models.TextField()

    def __str__(self) -> str:
        return self.title


class DecisionQuerySet(models.QuerySet):
    def about(self, signature_ids: Sequence[int]) -> Self:
        """Oldest first, each with `subject`: the id of the signature that it applies to after merges."""
        decisions = self.annotate(subject=Coalesce("signature__merged_into", "signature"))
        return decisions.filter(subject__in=signature_ids).order_by("created_at", "pk")

    def about_clusters(self, ids: Sequence[int]) -> Self:
        """Oldest first, each with its cluster's id as `subject`."""
        return self.filter(cluster__in=ids).annotate(subject=models.F("cluster")).order_by("created_at", "pk")


class Decision(models.Model):
    """Each has either a `signature` or a `cluster`."""

    created_at = models.DateTimeField(default=timezone.now, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    objects = DecisionQuerySet.as_manager()

    class Meta:
        abstract = True


class Snooze(Decision):
    signature = models.OneToOneField(Signature, models.CASCADE, null=True, related_name="+")
    cluster = models.OneToOneField(DecidedCluster, models.CASCADE, null=True, related_name="+")
    until = models.DateField(null=True, blank=True, help_text="Leave it empty for “until it gets worse”.")
    # The failure level when it was snoozed, to which "worse" is compared.
    night = models.DateField(editable=False)
    failures_a_night = models.FloatField(editable=False)
    dispersion = models.FloatField(editable=False)
    failures_seen = models.PositiveIntegerField(default=0, editable=False)  # on that night, which may go on
    tests_seen = models.PositiveIntegerField(default=0, editable=False)  # in its outage or cluster

    def __str__(self) -> str:
        return f"Snooze of {self.signature or self.cluster}"


class Assignment(Decision):
    signature = models.OneToOneField(Signature, models.CASCADE, null=True, related_name="+")
    cluster = models.OneToOneField(DecidedCluster, models.CASCADE, null=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.signature or self.cluster} for {self.user}"


class Note(Decision):
    signature = models.ForeignKey(Signature, models.CASCADE, null=True, related_name="+")
    cluster = models.ForeignKey(DecidedCluster, models.CASCADE, null=True, related_name="+")
    text = models.TextField(max_length=MAX_NOTE_LENGTH)

    def __str__(self) -> str:
        return self.text


class Patterns(models.Model):
    """The tests that match both patterns. `*` is any text, and an empty pattern matches all."""

    suite = models.CharField(max_length=MAX_PATTERN_LENGTH, blank=True)
    name = models.CharField("test name", max_length=MAX_PATTERN_LENGTH, blank=True)

    class Meta:
        abstract = True

    @property
    def covered(self) -> str:
        return f"{self.name or 'every test'} in {self.suite or 'every suite'}"

    @property
    def short(self) -> str:
        return self.covered if self.name else self.suite

    def clean(self) -> None:
        if not (self.suite or self.name):
            raise ValidationError("Give a suite, a test name or both. Use * to own everything.")


class Owner(Patterns):
    project = models.ForeignKey(Project, models.CASCADE, related_name="owners")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["suite", "name", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "user", "suite", "name"], name="one_owner_a_pattern")
        ]

    def __str__(self) -> str:
        return f"{self.user} owns {self.covered}"
