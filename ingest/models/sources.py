"""Places on CI servers, and their builds. Workers find their work in these rows, not in messages."""

import json
from datetime import datetime, time
from itertools import chain
from typing import Self

from django.db import models
from django.db.models.functions import Cast
from django.utils import timezone

from ingest.sources.validators import (
    validate_log_url,
    validate_matrix_pattern,
    validate_parameters,
    validate_since,
)
from triage.lib.token_variables import token_variable_field
from triage.models import Project, Variant


class Source(models.Model):
    class Kind(models.TextChoices):
        TEAMCITY = "teamcity", "TeamCity"
        JENKINS = "jenkins", "Jenkins"
        GITHUB = "github", "GitHub Actions"
        GITLAB = "gitlab", "GitLab"

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=20, choices=Kind)
    url = models.CharField("URL", max_length=1000)
    token_env = token_variable_field()
    since = models.DateField(validators=[validate_since], help_text="The first day to load.")
    branch = models.CharField(
        max_length=250, blank=True, help_text="Empty for the URL's branch, or else all but release branches."
    )
    tag = models.CharField(max_length=250, blank=True, help_text="TeamCity only.")
    exclude = models.TextField(
        max_length=2000,
        blank=True,
        help_text="Names of build configurations, jobs or branches. One pattern a line, such as *_VCR_*.",
    )
    count_all = models.BooleanField("count manual, pull-request and sweeper builds too", default=False)
    matrix_variants = models.CharField(
        "variants from matrix cells",
        max_length=250,
        blank=True,
        validators=[validate_matrix_pattern],
        help_text="A regular expression for the part of a cell's name that is its variant, such as ga|beta.",
    )
    log_url = models.CharField(
        "debug log URL",
        max_length=1000,
        blank=True,
        validators=[validate_log_url],
        help_text="May hold {date}, {build_id}, {build_number} and {test}.",
    )
    parameters = models.TextField(
        "build parameters to keep",
        max_length=2000,
        blank=True,
        default="",
        validators=[validate_parameters],
        help_text="One name a line, such as env.TF_VERSION. A break then shows whether they changed.",
    )
    paused = models.BooleanField(default=False)

    next_attempt_at = models.DateTimeField(default=timezone.now, editable=False)  # of its next poll
    leased_until = models.DateTimeField(default=timezone.now, editable=False)
    tries = models.PositiveIntegerField(default=0, editable=False)  # since the last success
    quiet_until = models.DateTimeField(default=timezone.now, editable=False)  # no requests before this
    polled_at = models.DateTimeField(null=True, editable=False)  # the last success
    swept_at = models.DateTimeField(null=True, editable=False)  # the last poll that looked far back
    listed_through = models.DateTimeField(null=True, editable=False)  # empty until the first whole listing
    error = models.TextField(default="", editable=False)
    error_at = models.DateTimeField(null=True, editable=False)
    stopped = models.BooleanField(default=False, editable=False)  # by a final error
    why_no_builds = models.TextField(default="", editable=False)  # from a listing in which none counted

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.url

    @property
    def start(self) -> datetime:
        return datetime.combine(self.since, time.min, self.project.zone)

    def unless_edited(self) -> models.QuerySet["Source"]:
        """Its row, or none if it has since been removed, or now asks its server for something else."""
        asked = ("url", "token_env", "since", "branch", "tag", "exclude", "count_all")
        return Source.objects.filter(pk=self.pk, **{name: getattr(self, name) for name in asked})

    @property
    def is_quiet(self) -> bool:
        return self.quiet_until > timezone.now()

    @property
    def is_failing(self) -> bool:
        return self.error_at is not None and (self.polled_at is None or self.error_at > self.polled_at)


class SourceBuildQuerySet(models.QuerySet["SourceBuild"]):
    def selected(self) -> Self:
        return self.filter(left_out="")

    def left_out(self) -> Self:
        return self.exclude(left_out="")

    def failed(self) -> Self:
        """Their last try failed, whether or not they are waiting for another."""
        return self.filter(state__in=[SourceBuild.State.WAITING, SourceBuild.State.FAILED]).exclude(error="")

    def settled(self) -> Self:
        """Nothing is left to load."""
        return self.filter(state__in=[SourceBuild.State.LOADED, SourceBuild.State.REMOVED])

    def unsettled(self) -> Self:
        """The states are named, so that an index finds these few among years of builds."""
        state = SourceBuild.State
        return self.filter(state__in=[state.RUNNING, state.WAITING, state.FAILED])

    def with_runs(self) -> Self:
        return self.exclude(run_pks=[])

    def run_pks(self) -> set[int]:
        # One list of lists is parsed several times faster than a list for each build.
        lists = self.values_list(Cast("run_pks", models.TextField()), flat=True)
        return set(chain.from_iterable(json.loads(f"[{','.join(lists)}]")))


class SourceBuild(models.Model):
    """A build that a source selects, or did when it loaded it."""

    class State(models.TextChoices):
        RUNNING = "running"
        WAITING = "waiting"
        LOADED = "loaded"
        FAILED = "failed"  # by an error that a retry cannot fix; other errors leave it waiting
        REMOVED = "removed"  # a person removed its results, so no poll loads it again

    source = models.ForeignKey(Source, models.CASCADE, related_name="builds", db_index=False)
    ci_id = models.TextField()
    label = models.TextField()
    url = models.TextField()
    queued_at = models.DateTimeField()
    revision = models.TextField()
    listing = models.TextField()  # the server's Build, as JSON
    already_read = models.JSONField(default=dict)
    run_pks = models.JSONField(default=list)  # the runs that it was stored as
    state = models.CharField(max_length=10, choices=State)
    next_attempt_at = models.DateTimeField(default=timezone.now)
    leased_until = models.DateTimeField(default=timezone.now)
    woken_until = models.DateTimeField(default=timezone.now)  # no second message is queued before this
    tries = models.PositiveIntegerField(default=0)
    error = models.TextField(default="")
    warnings = models.TextField(default="")
    left_out = models.TextField(default="")  # why it no longer counts, though it was loaded

    objects = SourceBuildQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "ci_id"], name="one_row_a_build")]
        indexes = [
            models.Index(fields=["source", "state", "queued_at"]),
            models.Index(fields=["source", "queued_at"]),
            models.Index(
                fields=["source", "state"], condition=~models.Q(left_out=""), name="builds_left_out"
            ),
        ]

    def __str__(self) -> str:
        return self.label
