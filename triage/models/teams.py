"""Teams: people who look after some tests, or some categories of failure, together."""

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower

from triage.models.decisions import Patterns
from triage.models.projects import MAX_NAME_LENGTH, Project

MAX_LABEL_LENGTH = 50  # GitHub's limit


class Team(models.Model):
    """`triage.decisions.owners` says what belongs to it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="teams")
    label = models.CharField("tracker label", max_length=MAX_LABEL_LENGTH, blank=True)
    # Names of categories, such as "capacity", and of causes, such as "quota".
    categories = models.JSONField(default=list, blank=True)
    takes_the_rest = models.BooleanField("owns the tests that no other team owns", default=False)

    class Meta:
        ordering = [Lower("name"), "pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_team_a_name")]

    def __str__(self) -> str:
        return self.name


class TeamPattern(Patterns):
    team = models.ForeignKey(Team, models.CASCADE, related_name="patterns")

    class Meta:
        ordering = ["suite", "name", "pk"]
        constraints = [models.UniqueConstraint(fields=["team", "suite", "name"], name="one_team_a_pattern")]

    def __str__(self) -> str:
        return f"{self.team} owns {self.covered}"
