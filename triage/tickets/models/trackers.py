"""What an admin sets up: the trackers that may be contacted, and how tickets are written."""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone

from triage.lib.errors import TemporaryError
from triage.lib.forms import as_form_error
from triage.lib.token_variables import token_in, token_variable_field
from triage.models import Project
from triage.tickets.drafts import template
from triage.tickets.references import Home, TrackerKind, parse_home, parse_jira_gateway, parse_url_templates
from triage.tickets.trackers import Client

LONGEST_PAUSE = 24 * 3600


class Tracker(models.Model):
    """One GitHub repository or Jira project."""

    # Only site admins may edit these, as they decide which secret is sent to which server.
    SITE_ADMIN_FIELDS = ("kind", "url", "token_env", "account", "api_url")

    project = models.ForeignKey(Project, models.CASCADE, related_name="trackers")
    kind = models.CharField(
        max_length=10, choices=[(TrackerKind.GITHUB.value, "GitHub"), (TrackerKind.JIRA.value, "Jira")]
    )
    url = models.CharField("URL", max_length=300, help_text="The repository's or the Jira project's page.")
    token_env = token_variable_field()
    account = models.CharField(
        max_length=200, blank=True, help_text="Jira Cloud only: the e-mail address of the token's owner."
    )
    api_url = models.CharField(
        "API URL",
        max_length=300,
        blank=True,
        default="",
        help_text="Only for a Jira Cloud token with scopes: https://api.atlassian.com/ex/jira/CLOUD-ID, or "
        "just the id. Your site shows its id at /_edge/tenant_info.",
    )
    query = models.CharField(
        "tickets to read",
        max_length=1000,
        blank=True,
        default="test-failure",
        help_text="Labels, separated by commas, or on Jira also JQL. If empty, all open tickets are read.",
    )
    issue_type = models.CharField(max_length=60, default="Bug", help_text="Jira only: the type to file.")
    links_exact_names = models.BooleanField(
        "let exact test names link themselves", default=False, help_text="Otherwise they are suggested."
    )
    keeps_comment = models.BooleanField(
        "keep one comment on each linked ticket up to date",
        default=False,
        help_text="It gives the rates, and whether the fix held.",
    )
    files_broken = models.BooleanField(
        "file tickets for newly broken signatures", default=False, help_text="Nobody previews these."
    )
    closes_passing = models.BooleanField(
        "close a ticket once its tests are passing again",
        default=False,
        help_text="Never one that a person has reopened.",
    )
    reopens_failed = models.BooleanField(
        "reopen a ticket when its own failure returns",
        default=False,
        help_text="Never one that a person has closed again.",
    )
    keeps_rate_label = models.BooleanField(
        "keep the rate label current", default=True, help_text="Only on tickets that were filed from here."
    )
    nightly_cap = models.PositiveSmallIntegerField(
        "most tickets in a night",
        default=3,
        validators=[MaxValueValidator(50)],
        help_text="So many are filed, and so many more are closed or reopened.",
    )
    next_sync_at = models.DateTimeField(default=timezone.now, editable=False)
    leased_until = models.DateTimeField(default=timezone.now, editable=False)
    paused_until = models.DateTimeField(default=timezone.now, editable=False)  # by its rate limit
    synced_at = models.DateTimeField(null=True, editable=False)
    error = models.TextField(default="", editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.home.name

    def clean(self) -> None:
        if not (self.kind in TrackerKind.__members__.values() and self.url and self.project_id):
            return
        with as_form_error("url"):
            home = str(self.home).lower()
        if self.api_url and self.kind != TrackerKind.JIRA:
            raise ValidationError({"api_url": "Leave this empty. GitHub's API is found from the URL."})
        with as_form_error("api_url"):
            self.api_url = self.api_url and parse_jira_gateway(self.api_url)
        others = self.project.trackers.exclude(pk=self.pk)
        if any(str(other.home).lower() == home for other in others):
            raise ValidationError({"url": f"The project already has {self} as a tracker."})

    @property
    def home(self) -> Home:
        return parse_home(TrackerKind(self.kind), self.url)

    @property
    def client_class(self) -> type[Client]:
        from triage.tickets.trackers.clients import CLIENTS  # it imports requests, which slows every start

        return CLIENTS[TrackerKind(self.kind)]

    def client(self) -> Client:
        return self.client_class(self.home, token_in(self.token_env), self.account, self.api_url)

    def pause_for(self, error: TemporaryError) -> datetime | None:
        """Keeps every worker away for as long as the tracker asked, and returns until when."""
        if error.retry_after is None:
            return None
        until = timezone.now() + timedelta(seconds=min(error.retry_after, LONGEST_PAUSE))
        Tracker.objects.filter(pk=self.pk).update(paused_until=until)
        return until


class TicketSettings(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="ticket_settings")
    title = models.CharField(max_length=250, default=template.DEFAULT_TITLE)
    body = models.TextField(default=template.DEFAULT_BODY, help_text="Markdown. It is converted for Jira.")
    labels = models.CharField(
        max_length=500, blank=True, default=template.DEFAULT_LABELS, help_text="Separated by commas."
    )
    url_templates = models.TextField(
        "URL templates",
        max_length=2000,
        blank=True,
        help_text="For references that have no tracker, one a line: b/ https://example.com/bugs/{id}",
    )

    class Meta:
        verbose_name_plural = "ticket settings"

    def __str__(self) -> str:
        return f"Ticket settings of {self.project}"

    @classmethod
    def of(cls, project: Project) -> "TicketSettings":
        return cls.objects.filter(project=project).first() or cls(project=project)

    def clean(self) -> None:
        with as_form_error("title"):
            template.check_line(self.title)
        with as_form_error("labels"):
            template.check_line(self.labels)
        with as_form_error("body"):
            template.check_body(self.body)
        with as_form_error("url_templates"):
            parse_url_templates(self.url_templates)

    @property
    def ticket_template(self) -> template.TicketTemplate:
        return template.TicketTemplate(self.title, self.body, self.labels)
