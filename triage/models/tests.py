"""Tests, and where each stands in each variant."""

from django.conf import settings
from django.db import models

from triage.models.projects import Project, Variant
from triage.models.staged import Published
from triage.stats.verdict_names import Verdict

VERDICTS = tuple(verdict.value for verdict in Verdict)
VERDICT_CHOICES = [(name, name) for name in VERDICTS]


class Test(models.Model):
    __test__ = False  # not one for pytest to collect

    project = models.ForeignKey(Project, models.CASCADE, related_name="tests")
    suite = models.TextField()
    name = models.TextField()
    # A digest of both, because PostgreSQL cannot index the longest names.
    key = models.CharField(max_length=32, editable=False)
    # For a test that was told apart from namesakes: the key of the plain name that they have in common.
    shared_key = models.CharField(max_length=32, editable=False, default="")
    # After a rename, this test's results count as the other's. It never points at a merged test.
    merged_into = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="former_names"
    )
    # The test that it was merged with, which may itself have been merged since. Undoing follows this.
    renamed_to = models.ForeignKey(
        "self", models.SET_NULL, null=True, editable=False, db_index=False, related_name="+"
    )
    merged_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, db_index=False, related_name="+"
    )
    merged_at = models.DateTimeField(null=True, editable=False)

    objects = Published()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_test_a_key")]

    def __str__(self) -> str:
        return self.name

    @property
    def picker_name(self) -> str:
        """For lists in which two suites, or two projects, can have the same name."""
        return f"{self.name} ({', '.join(filter(None, [self.suite, self.project.name]))})"


class SeriesQuerySet(models.QuerySet["Series"]):
    def without_results(self) -> "SeriesQuerySet":
        return self.exclude(results__isnull=False)


class Series(models.Model):
    """One test in one variant. Its fields from `verdict` on are derived."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="series", db_index=False)
    test = models.ForeignKey(Test, models.CASCADE, related_name="series", db_index=False)
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="series")
    # The testsuite and target in which it was last reported, so that a namesake is noticed.
    place = models.TextField(editable=False, default="")
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES, default=Verdict.INACTIVE.value)
    since = models.DateField(null=True)
    reason = models.TextField(default="")
    # The runs on either side of the change that began the present trouble.
    last_good_run = models.ForeignKey("triage.Run", models.SET_NULL, null=True, related_name="+")
    first_bad_run = models.ForeignKey("triage.Run", models.SET_NULL, null=True, related_name="+")

    objects = Published.from_queryset(SeriesQuerySet)()

    class Meta:
        verbose_name_plural = "series"
        constraints = [models.UniqueConstraint(fields=["test", "variant"], name="one_series_a_variant")]
        indexes = [models.Index(fields=["project", "verdict"])]

    def __str__(self) -> str:
        return f"{self.test} ({self.variant})"
