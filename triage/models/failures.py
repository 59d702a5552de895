"""Failures, and the signatures and outages that group them."""

from django.db import models
from django.db.models.functions import Coalesce
from django.urls import reverse

from triage.classify.categories import Category
from triage.models.projects import Project, Variant, latest_night_of
from triage.models.runs import UNCHECKED, Attempt, Message, Result, Run, RunFailure
from triage.models.tests import Series, Test
from triage.stats.outages import ANY_SIGNATURE

CATEGORY_CHOICES = [(category.value, category.label) for category in Category]


class Dimension(models.TextChoices):
    """What a generic signature can be split by."""

    SUITE = "suite"
    RESOURCE = "resource"


class Signature(models.Model):
    """Failures with the same error. People's decisions point at it, so a rebuild never deletes one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="signatures", db_index=False)
    key = models.CharField(max_length=100)
    # The signature that its failures count under. That one is never itself merged.
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="merged")
    # The signature that it was split from, by an admin (see `part_by`) or by a newer classifier.
    split_from = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="parts")
    part_by = models.CharField(max_length=10, choices=Dimension, default="")
    part_name = models.TextField(default="")
    # Set when a newer classifier stops giving its key. The row stays so that links and addresses work.
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    # The project's latest night when a newer classifier made it out of a signature that was no news.
    divided_on = models.DateField(null=True, editable=False)
    # Derived from its failures. With none left, `failure_count` is 0 and the dates are null.
    title = models.TextField()
    full_title = models.TextField(default="")  # before it is shortened and told apart from others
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

    @property
    def picker_name(self) -> str:
        return f"{self.title} ({self.project})"

    def current(self) -> "Signature":
        """The signature that its failures count under now, freshly read."""
        fresh = Signature.objects.select_related("merged_into").get(pk=self.pk)
        return fresh.merged_into or fresh


class SignatureMonth(models.Model):
    """What the titles of a signature's failures in one month have in common. Derived."""

    signature = models.ForeignKey(Signature, models.CASCADE, related_name="+", db_index=False)
    month = models.DateField()
    title_parts = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["signature", "month"], name="one_title_a_month")]

    def __str__(self) -> str:
        return f"{self.signature} in {self.month:%Y-%m}"


class OutageQuerySet(models.QuerySet["Outage"]):
    def scattered(self) -> "OutageQuerySet":
        return self.filter(key=ANY_SIGNATURE)


class Outage(models.Model):
    """Many tests that had been passing fail with one signature, or nearly all at once. Derived."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="outages")
    # The classifier's signature key, which no merge or split changes. With `first_night`, it is the identity.
    key = models.CharField(max_length=100, default="")
    # The one that most of its failures are filed under, and how many there are in all.
    signature = models.ForeignKey(Signature, models.CASCADE, related_name="outages")
    signature_count = models.PositiveIntegerField(default=1)
    first_night = models.DateField()
    last_night = models.DateField()
    test_count = models.PositiveIntegerField()
    failure_count = models.PositiveIntegerField()

    objects = OutageQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.title} from {self.first_night}"

    def get_absolute_url(self) -> str:
        """The page that best tells of it."""
        if self.is_scattered:
            return reverse("night", args=[self.project.slug, self.first_night.isoformat()])
        return reverse("signature", args=[self.project.slug, self.signature.key])

    @property
    def is_scattered(self) -> bool:
        """Whether its tests failed with no common signature."""
        return self.key == ANY_SIGNATURE

    @property
    def title(self) -> str:
        if self.is_scattered:
            return "Nearly all tests failed at once, with no common error"
        named = self.signature
        # A part of a split signature is named for one suite or resource, and the outage spans several.
        while self.signature_count > 1 and named.part_by and named.split_from:
            named = named.split_from
        return named.title


class FailureQuerySet(models.QuerySet["Failure"]):
    def listed(self) -> "FailureQuerySet":
        """The failures for lists and totals. It leaves out Go parents that failed only through a subtest."""
        return self.filter(inherited=False)

    def so_far(self) -> "FailureQuerySet":
        """Without those of runs that are dated in the future. For a query that has no last night."""
        return self.filter(night__lte=latest_night_of("project"))

    def of_signature(self, key: str) -> "FailureQuerySet":
        """The key may be one from before an upgrade or a merge."""
        return self.filter(
            signature__in=Signature.objects.filter(key=key).values(now=Coalesce("merged_into", "pk"))
        )

    def to_show(self) -> "FailureQuerySet":
        """Loads all that a list of failures shows in one query, without the full texts."""
        related = ("run", "test", "variant", "signature", "message", "result__run", "result__test")
        return self.select_related(*related).defer("message__text")


class Failure(models.Model):
    """A result with a failed attempt, or a failure of a run. Derived, but its id survives a rebuild."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="failures", db_index=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="failures")
    variant = models.ForeignKey(Variant, related_name="+", **UNCHECKED)
    night = models.DateField()
    suite = models.TextField()
    # A test's failure sets `result`, `test` and `series`. A failure of the run sets `run_failure`.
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
    outage = models.ForeignKey(Outage, models.SET_NULL, null=True, related_name="failures", db_index=False)

    objects = FailureQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["project", "night"]),
            models.Index(fields=["project", "category", "night"]),
            models.Index(fields=["signature", "night"]),
            models.Index(fields=["test", "night"]),
            models.Index(fields=["message"]),
            # Were it whole, SQLite would use it for "in no outage" too, and read nearly every failure.
            models.Index(
                fields=["outage"], condition=models.Q(outage__isnull=False), name="failures_in_outages"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.test or self.suite} on {self.night}"

    def attempts(self) -> list[Attempt]:
        """In order. Empty unless the test was tried several times."""
        if self.result is None:
            return []
        return list(
            Attempt.objects.filter(run=self.run_id, test=self.result.test_id).select_related("message")
        )
