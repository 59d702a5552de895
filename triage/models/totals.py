"""A whole variant's failures by month, so that trends need not add up every suite."""

from django.db import models

from triage.models.figures import CategoryCount
from triage.models.projects import Project, Variant
from triage.models.runs import UNCHECKED


class VariantMonthCategory(CategoryCount):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    variant = models.ForeignKey(Variant, related_name="+", **UNCHECKED)
    month = models.DateField()
    seconds = models.FloatField()  # test time spent on these failures

    class Meta:
        indexes = [models.Index(fields=["project", "month"])]
