"""Where alerts go, and each message's fate."""

from django.db import models
from django.utils import timezone

from triage.lib.token_variables import validate_token_name
from triage.models import Project, Team
from triage.models.jobs import Job
from triage.models.projects import MAX_NAME_LENGTH


class Topic(models.TextChoices):
    NIGHT = "night", "A night is in, or overdue"
    OUTAGE = "outage", "An outage begins or ends"
    FIX = "fix", "A fix fails"
    SOURCE = "source", "A source stops"


def every_topic() -> list[str]:
    return list(Topic.values)


class Destination(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="destinations")
    name = models.CharField(max_length=MAX_NAME_LENGTH, help_text="Such as the channel's name.")
    # Only site admins may edit it, as it decides which server is contacted.
    url_env = models.CharField(
        "URL variable",
        max_length=100,
        validators=[validate_token_name],
        help_text="The name of the environment variable that holds the URL. The URL is never stored.",
    )
    team = models.ForeignKey(Team, models.CASCADE, null=True, blank=True, related_name="destinations")
    topics = models.JSONField(default=every_topic)
    quiet_when_green = models.BooleanField("say nothing on green nights", default=False)
    # What it has been told, as a `news.Memory`. The revision keeps two workers from both telling it.
    memory = models.JSONField(default=dict, editable=False)
    revision = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_destination_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def topic_labels(self) -> list[str]:
        return [str(topic.label) for topic in Topic if topic in self.topics]


class Alert(Job):
    """One message on its way to one destination."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="alerts")
    night = models.DateField(null=True)  # the project's latest, when it was written
    is_test = models.BooleanField(default=False)  # then it is tried once
    title = models.TextField()
    body = models.TextField()  # Markdown
    colour = models.CharField(max_length=10, default="")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    error = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title
