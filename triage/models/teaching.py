"""What people taught the classifier. Undoing keeps the row, as the record of who did what."""

from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from triage.models.failures import CATEGORY_CHOICES, Dimension, Signature
from triage.models.jobs import Job
from triage.models.projects import Project, Variant
from triage.models.runs import Message
from triage.models.tests import Test

# How a Failure's `rule` begins when no built-in rule decided it. The row's id follows.
BY_CORRECTION = "correction:"
BY_PROJECT_RULE = "project-rule:"


class OverrideQuerySet(models.QuerySet):
    def live(self) -> Self:
        return self.filter(undone_at=None)


class Override(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    objects = OverrideQuerySet.as_manager()

    class Meta:
        abstract = True


class LabelOverride(Override):
    category = models.CharField(max_length=20, choices=CATEGORY_CHOICES)
    cause = models.CharField(max_length=30)

    class Meta:
        abstract = True


class Correction(LabelOverride):
    """Relabels a whole signature or, if it has a `ci_id`, one of its failures."""

    signature = models.ForeignKey(Signature, models.CASCADE, related_name="corrections")
    # These identify one failure. A key would break when a scraped run replaces the imported one's rows.
    variant = models.ForeignKey(Variant, models.CASCADE, null=True, related_name="+")
    origin = models.TextField(default="")
    ci_id = models.TextField(default="")
    build_key = models.TextField(default="")
    suite = models.TextField(default="")
    test = models.ForeignKey(Test, models.CASCADE, null=True, related_name="+")  # null if the run failed
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.test or self.suite} in run {self.ci_id}" if self.ci_id else str(self.signature)

    @property
    def rule_id(self) -> str:
        return f"{BY_CORRECTION}{self.pk}"


class ProjectRule(LabelOverride):
    class Kind(models.TextChoices):
        TEXT = "text"
        PATTERN = "pattern"

    kind = models.CharField(max_length=10, choices=Kind)
    pattern = models.TextField()

    def __str__(self) -> str:
        return self.pattern

    @property
    def rule_id(self) -> str:
        return f"{BY_PROJECT_RULE}{self.pk}"


class Merge(Override):
    signature = models.ForeignKey(Signature, models.CASCADE, related_name="+")
    target = models.ForeignKey(Signature, models.CASCADE, related_name="+")
    # In the first release, merged failures took the label that the target had been corrected to.
    takes_earlier_corrections = models.BooleanField(default=False, editable=False)

    def __str__(self) -> str:
        return f"“{self.signature}” into “{self.target}”"


class Split(Override):
    signature = models.ForeignKey(Signature, models.CASCADE, related_name="+")
    by = models.CharField(max_length=10, choices=Dimension)

    def __str__(self) -> str:
        return f"“{self.signature}” by {self.by}"


class Move(models.Model):
    """A newer classifier moved a message out of a signature. Corrections made until then still apply."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="+")
    signature = models.ForeignKey(Signature, models.CASCADE, related_name="+")
    moved_at = models.DateTimeField(default=timezone.now)


class Reclassification(Job):
    """Putting a project's messages through one version of the classifier."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    version = models.CharField(max_length=80, default="")
