"""What CI reported. Only triage.record writes these."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from django.db import models

from triage.models.projects import Project, Variant
from triage.models.staged import Published
from triage.models.tests import Series, Test
from triage.reported.outcomes import Outcome

# A foreign key with no index or constraint, for tables so large that each would slow every insert.
# Their rows are deleted with their run.
UNCHECKED: dict[str, Any] = {"on_delete": models.DO_NOTHING, "db_constraint": False, "db_index": False}


class Message(models.Model):
    """A failure's text or a skip's reason, stored once, with what the built-in rules make of it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="messages", db_index=False)
    digest = models.CharField(max_length=32)
    text = models.TextField()
    log_dropped = models.BooleanField(default=False)  # retention has cut the text down to the error
    # Derived by the built-in rules. A Failure has the final label, after project rules and corrections.
    category = models.CharField(max_length=20)
    cause = models.CharField(max_length=30)
    rule = models.TextField()
    evidence = models.TextField()
    excerpt = models.TextField()
    facts = models.JSONField(default=dict)
    signature_key = models.CharField(max_length=64)
    title = models.TextField()
    title_parts = models.JSONField(default=list)  # the title's pattern, and the values behind its blanks
    rules_version = models.CharField(max_length=64)

    objects = Published()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_message_a_digest")]

    def __str__(self) -> str:
        return self.title


class Run(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs", db_index=False)
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="runs", db_index=False)
    origin = models.TextField(default="")  # the CI server it was scraped from; empty if it was imported
    ci_id = models.TextField()
    id_assumed = models.BooleanField(default=False, editable=False)  # nothing gave an id, so it is a hash
    build_key = models.TextField(default="")
    label = models.TextField(default="")
    url = models.TextField(default="")
    log_url = models.TextField(default="")
    commit = models.TextField(default="")
    # Names and masked values. A value is null if the run was given different ones.
    attributes = models.JSONField(default=dict, editable=False)
    started_at = models.DateTimeField()
    start_assumed = models.BooleanField(default=False)  # nothing gave a date, so it is the time of import
    queued_at = models.DateTimeField(null=True)
    night = models.DateField()

    objects = Published()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "ci_id", "origin", "variant"], name="one_run_an_id")
        ]
        indexes = [models.Index(fields=["project", "night"]), models.Index(fields=["project", "build_key"])]

    def __str__(self) -> str:
        return self.label or self.ci_id

    @property
    def dated_at(self) -> datetime:
        """The moment that decides its night: when it was queued, if that is known."""
        return min(self.queued_at or self.started_at, self.started_at)

    @property
    def known_attributes(self) -> dict[str, str]:
        return {name: value for name, value in sorted(self.attributes.items()) if value}


class Delivery(models.Model):
    """One file's or build's part of a run. It orders attempts that arrived separately."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="deliveries", db_index=False)
    digest = models.CharField(max_length=32)
    ci_attempt = models.PositiveIntegerField(default=1)
    started_at = models.DateTimeField(null=True)
    contents = models.CharField(max_length=32, default="")  # a digest that leaves the date out
    run_start = models.DateTimeField(null=True)  # the start that it gave its run
    # Some of it was not stored, because another delivery had said the same.
    repeats = models.BooleanField(default=False)

    objects = Published()

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["run", "digest"])]

    def __str__(self) -> str:
        return self.digest


class AttemptFields(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="%(class)ss", db_index=False)
    test = models.ForeignKey(Test, related_name="+", **UNCHECKED)  # under the name that CI gave
    delivery = models.ForeignKey(Delivery, related_name="+", **UNCHECKED)
    outcome = models.PositiveSmallIntegerField(choices=[(each.value, each.label) for each in Outcome])
    duration = models.FloatField(null=True)
    message = models.ForeignKey(Message, null=True, related_name="+", **UNCHECKED)
    inherited = models.BooleanField(default=False)  # a Go parent that failed only through a subtest
    log_url = models.TextField(default="")

    objects = Published()

    class Meta:
        abstract = True


class Result(AttemptFields):
    """One test in one run. Duration and message are the first failed attempt's, if there was one."""

    series = models.ForeignKey(Series, related_name="results", **UNCHECKED)  # follows a rename
    night = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "test"], name="one_result_a_test")]
        indexes = [models.Index(fields=["series", "night"])]

    def __str__(self) -> str:
        return f"{self.test} in {self.run}"

    @property
    def debug_log_url(self) -> str:
        if self.log_url or not self.run.log_url:
            return self.log_url
        return self.run.log_url.replace("{test}", quote(self.test.name, safe=""))


class Attempt(AttemptFields):
    """Stored only for results with several attempts, in the order they ran. Else the Result says it all."""

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["run", "test"]), models.Index(fields=["message"])]

    def __str__(self) -> str:
        return f"Attempt at {self.test} in {self.run}"


class RunFailure(models.Model):
    """A suite or build that failed with no failed test."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="run_failures")
    delivery = models.ForeignKey(Delivery, null=True, related_name="+", **UNCHECKED)
    suite = models.TextField()
    message = models.ForeignKey(Message, related_name="+", **UNCHECKED)

    objects = Published()

    def __str__(self) -> str:
        return f"{self.suite} in {self.run}"
