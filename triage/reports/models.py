"""Who gets reports, the reports as they were sent, and each mail's fate."""

import secrets
from calendar import day_name
from uuid import uuid4
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from triage.lib.wakeups import wake
from triage.models import Project, Team
from triage.models.jobs import Job
from triage.models.projects import validate_time_zone
from triage.reports.schedule import Schedule
from triage.reports.scope import Scope


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Subscription(models.Model):
    """A user's or, with a `list_address`, a mailing list's."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="subscriptions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    list_address = models.EmailField(default="")
    suites = models.JSONField(default=list, blank=True)
    only_owned = models.BooleanField(default=False)
    team = models.ForeignKey(Team, models.CASCADE, null=True, blank=True, related_name="subscriptions")
    weekday = models.PositiveSmallIntegerField(choices=list(enumerate(day_name)), default=0)
    hour = models.PositiveSmallIntegerField(
        choices=[(hour, f"{hour:02}:00") for hour in range(24)], default=8
    )
    time_zone = models.CharField(max_length=64, default="UTC", validators=[validate_time_zone])
    next_due_at = models.DateTimeField(null=True, db_index=True, editable=False)  # null once unsubscribed
    token = models.CharField(max_length=32, default=new_token, unique=True, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_subscription_a_user"),
            models.UniqueConstraint(
                fields=["project", "list_address"],
                condition=models.Q(user=None),
                name="one_subscription_a_list",
            ),
        ]

    def __str__(self) -> str:
        return self.address or str(self.user)

    @property
    def address(self) -> str:
        return self.user.email if self.user else self.list_address

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.weekday, self.hour, ZoneInfo(self.time_zone))

    @property
    def when(self) -> str:
        return f"{day_name[self.weekday]}s at {self.hour:02}:00, {self.time_zone}"

    @property
    def scope(self) -> Scope:
        return Scope(self.project, self.suites, self.user if self.only_owned else None, self.team)

    @property
    def obstacle(self) -> str:
        """Why it gets no mail now, if it does not."""
        if self.next_due_at is None:
            return "Unsubscribed."
        if self.user and not (self.user.is_active and self.project.role_of(self.user)):
            return "No longer has access to the project."
        return "" if self.address else "The account has no e-mail address."

    @property
    def unsubscribe_url(self) -> str:
        return settings.TRIAGE_URL + reverse("unsubscribe", args=[self.token])

    def start(self) -> None:
        """Saves it, due at the next chosen hour. A report that is overdue is still sent."""
        now = timezone.now()
        if self.next_due_at is None or self.next_due_at > now:
            self.next_due_at = self.schedule.next_after(now)
        self.save()

    def end(self) -> None:
        self.next_due_at = None
        self.save(update_fields=["next_due_at"])


class Report(models.Model):
    """Frozen when it is first sent. Mails that say the same share one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports", db_index=False)
    last_night = models.DateField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    subject = models.TextField()
    # Both without the footer, which differs from one reader to the next.
    html = models.TextField()
    text = models.TextField()
    digest = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-last_night", "-pk"]
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_report_a_digest")]
        indexes = [models.Index(fields=["project", "last_night"])]

    def __str__(self) -> str:
        return self.subject


class Mail(Job):
    """One report on its way to one address."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        WRITTEN = "written", "Written to a file"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.CASCADE, related_name="mails")
    subscription = models.ForeignKey(Subscription, models.SET_NULL, null=True, related_name="mails")
    scheduled = models.BooleanField(default=True)  # if not, somebody asked for it and it is tried once
    address = models.EmailField()
    last_night = models.DateField()
    report = models.ForeignKey(Report, models.SET_NULL, null=True, related_name="mails")
    # The same in every attempt, so that a mail program can drop a copy that a crash caused.
    message_id = models.UUIDField(default=uuid4)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    error = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["subscription", "last_night"],
                condition=models.Q(scheduled=True),
                name="one_mail_a_week",
            )
        ]

    def __str__(self) -> str:
        return f"{self.project} to {self.address}"

    def try_again(self) -> None:
        """For a scheduled mail that failed. One that is still waiting is tried again by itself."""
        failed = Mail.objects.filter(pk=self.pk, scheduled=True, state=Mail.State.FAILED)
        if failed.update(state=Mail.State.WAITING, attempts=0, next_attempt_at=timezone.now()):
            wake("reports.send_mail", self.pk)
