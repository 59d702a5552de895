"""Failures, and the signatures and outages that group them."""

from django.db import models
from django.urls import reverse

from triage.classify.categories import Category
from triage.models.projects import Project, Variant
from triage.models.runs import UNCHECKED, Message, Result, Run, RunFailure
from triage.models.tests import Series, Test

CATEGORY_CHOICES = [(category.value, category.label) for category in Category]


class Dimension(models.TextChoices):
    """What a generic signature can be split by."""

    SUITE = "suite"
    RESOURCE = "resource"


class Signature(models.Model):
    """One way of failing. People's decisions point at it, so a rebuild never deletes one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="signatures", db_index=False)
    key = models.CharField(max_length=100)
    # Its failures count as the other's. It never points at a merged signature.
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="merged")
    # It is one suite's or one resource's share of a generic signature, or a later classifier divided that.
    split_from = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="parts")
    part_by = models.CharField(max_length=10, choices=Dimension, default="")
    part_name = models.TextField(default="")
    # A later classifier no longer gives its key. It stays, merged, for the links and addresses that name it.
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    # Derived from its failures. With none left, `failure_count` is 0 and the dates are null.
    title = models.TextField()
    category = models.CharField(max_length=20, choices=CATEGORY_CHOICES)
    cause = models.CharField(max_length=30)
    first_seen = models.DateField(null=True)
    last_seen = models.DateField(null=True)
    failure_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_signature_a_key")]
        indexes = [models.Index(fields=["project", "last_seen"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("signature", args=[self.project.slug, self.key])

    def current(self) -> "Signature":
        """The signature that its failures count under now, freshly read."""
        fresh = Signature.objects.select_related("merged_into").get(pk=self.pk)
        return fresh.merged_into or fresh


class Outage(models.Model):
    """One signature striking many tests that had been passing, for one night or several. Derived."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="outages")
    signature = models.ForeignKey(Signature, models.CASCADE, related_name="outages")
    first_night = models.DateField()
    last_night = models.DateField()
    test_count = models.PositiveIntegerField()
    failure_count = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.signature} from {self.first_night}"


class FailureQuerySet(models.QuerySet["Failure"]):
    def listed(self) -> "FailureQuerySet":
        """Those to list or total: without Go parents that only their subtests failed."""
        return self.filter(inherited=False)


class Failure(models.Model):
    """A result with a failed attempt, or a failure of a run. Derived, but its id survives a rebuild."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="failures", db_index=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="failures")
    variant = models.ForeignKey(Variant, related_name="+", **UNCHECKED)
    night = models.DateField()
    suite = models.TextField()
    # Either the first three or the fourth are set.
    result = models.OneToOneField(Result, null=True, related_name="failure", **UNCHECKED)
    test = models.ForeignKey(Test, null=True, related_name="failures", **UNCHECKED)
    series = models.ForeignKey(Series, null=True, related_name="failures", **UNCHECKED)
    run_failure = models.ForeignKey(RunFailure, null=True, related_name="+", **UNCHECKED)
    inherited = models.BooleanField(default=False)
    duration = models.FloatField(null=True)
    message = models.ForeignKey(Message, related_name="failures", **UNCHECKED)
    signature = models.ForeignKey(Signature, related_name="failures", **UNCHECKED)
    category = models.CharField(max_length=20, choices=CATEGORY_CHOICES)
    cause = models.CharField(max_length=30)
    rule = models.TextField()  # what decided the category
    evidence = models.TextField()
    outage = models.ForeignKey(Outage, models.SET_NULL, null=True, related_name="failures")

    objects = FailureQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["project", "night"]),
            models.Index(fields=["project", "category", "night"]),
            models.Index(fields=["signature", "night"]),
            models.Index(fields=["test", "night"]),
            models.Index(fields=["message"]),
        ]

    def __str__(self) -> str:
        return f"{self.test or self.suite} on {self.night}"
