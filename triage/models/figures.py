"""Figures that are prepared when runs are stored, so that pages do not slow down as history grows."""

from django.db import models

from triage.models.failures import CATEGORY_CHOICES, Signature
from triage.models.locks import require_lock
from triage.models.projects import Project, Variant
from triage.models.runs import UNCHECKED
from triage.models.tests import Series
from triage.stats.rates import Rate

# A Go parent that only its subtest failed counts in its own rate. It is in neither part of any wider one.
IN_TOTALS = models.Q(inherited=False)


class Counts(models.Model):
    runs = models.PositiveIntegerField(default=0)  # the rate's divisor: passed, failed or passed on retry
    failures = models.PositiveIntegerField(default=0)
    skips = models.PositiveIntegerField(default=0)
    interrupted = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def rate(self) -> Rate:
        return Rate(self.failures, self.runs)


class CategoryCount(models.Model):
    """The part of a `Counts.failures` that has one category, in outages or outside them."""

    category = models.CharField(max_length=20, choices=CATEGORY_CHOICES)
    in_outage = models.BooleanField()
    failures = models.PositiveIntegerField()

    class Meta:
        abstract = True


class SuiteFigure(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    variant = models.ForeignKey(Variant, related_name="+", **UNCHECKED)
    suite = models.TextField()

    class Meta:
        abstract = True


class SeriesFigure(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    series = models.ForeignKey(Series, related_name="+", **UNCHECKED)
    month = models.DateField()  # its first day

    class Meta:
        abstract = True


class Staleness(models.IntegerChoices):
    FRESH = 0
    LABELS = 1  # its failures may have other categories, signatures or outages now
    RESULTS = 2


class NightQuerySet(models.QuerySet["Night"]):
    def stale(self) -> "NightQuerySet":
        return self.filter(staleness__gt=Staleness.FRESH)

    def mark(self, staleness: Staleness) -> int:
        """Has the next `derive` go over these nights again."""
        for project_id in self.order_by().values_list("project", flat=True).distinct():
            require_lock(project_id)
        self.stale().exclude(added_runs=None).update(added_runs=None)
        return self.filter(staleness__lt=staleness).update(staleness=staleness)


class Night(Counts):
    """One variant's night that has runs."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="nights", db_index=False)
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="nights", db_index=False)
    date = models.DateField()
    staleness = models.PositiveSmallIntegerField(choices=Staleness, default=Staleness.RESULTS, db_index=True)
    # While it is stale only because these runs brought results, their ids. Then `derive` has less to do.
    added_runs = models.JSONField(null=True)

    objects = NightQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["variant", "date"], name="one_night_a_date")]
        indexes = [models.Index(fields=["project", "date"])]

    def __str__(self) -> str:
        return f"{self.date} ({self.variant})"


class SuiteNight(SuiteFigure, Counts):
    """A suite with only a failure of the run has no row."""

    night = models.DateField()

    class Meta:
        indexes = [models.Index(fields=["project", "night"])]


class SignatureNight(SuiteFigure, CategoryCount):
    night = models.DateField()
    signature = models.ForeignKey(Signature, related_name="nights", **UNCHECKED)
    run_failures = models.PositiveIntegerField()  # not among `failures`, as they are in no rate
    seconds = models.FloatField()  # test time spent on these failures

    class Meta:
        indexes = [
            models.Index(fields=["project", "night"]),
            models.Index(fields=["signature", "night"]),
            # Each derive totals a signature's whole history, which this alone answers.
            models.Index(fields=["signature", "category", "night", "failures", "run_failures"]),
        ]


class SuiteMonth(SuiteFigure, Counts):
    month = models.DateField()

    class Meta:
        indexes = [models.Index(fields=["project", "month"])]


class SuiteMonthCategory(SuiteFigure, CategoryCount):
    month = models.DateField()

    class Meta:
        indexes = [models.Index(fields=["project", "month"])]


class SeriesMonth(SeriesFigure, Counts):
    class Meta:
        indexes = [models.Index(fields=["project", "month"]), models.Index(fields=["series", "month"])]


class SeriesMonthCategory(SeriesFigure, CategoryCount):
    class Meta:
        indexes = [models.Index(fields=["project", "month"]), models.Index(fields=["series", "month"])]


class VariantMonthCategory(CategoryCount):
    """So that trends need not add up every suite."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    variant = models.ForeignKey(Variant, related_name="+", **UNCHECKED)
    month = models.DateField()
    seconds = models.FloatField()  # test time spent on these failures

    class Meta:
        indexes = [models.Index(fields=["project", "month"])]
