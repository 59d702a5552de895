"""Tickets, what they cover, and whether their fix held."""

import re
import uuid
from datetime import datetime

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from triage.models import Project, Signature, Test, Variant
from triage.tickets.models.trackers import Tracker
from triage.tickets.references import Reference
from triage.tickets.trackers import State
from triage.tickets.verification import FixState

FIX_STATES = [(state.value, state.label) for state in FixState]


def validate_past(moment: datetime) -> None:
    if not (moment.year >= 1970 and moment <= timezone.now()):
        raise ValidationError("Give a date between 1970 and now.")


class TicketQuerySet(models.QuerySet["Ticket"]):
    def linked(self) -> "TicketQuerySet":
        """The tickets that have a link now."""
        return self.filter(pk__in=Link.objects.live().values("ticket"))


class Ticket(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tickets")
    # With no tracker, nothing is contacted, and maintainers set the state by hand.
    tracker = models.ForeignKey(Tracker, models.SET_NULL, null=True, editable=False, related_name="tickets")
    reference = models.CharField(max_length=600, editable=False)
    site = models.CharField(max_length=500, default="", editable=False)
    url = models.TextField("URL", default="", editable=False)
    # In lower case, one a line, so that a ticket that was moved is still found by its old name.
    former_references = models.TextField(default="", editable=False)
    title = models.TextField(blank=True)
    body = models.TextField(default="", editable=False)
    state = models.CharField(
        max_length=12, choices=[(state.value, state.label) for state in State], default=State.OPEN.value
    )
    assignee = models.TextField(blank=True)
    closed_at = models.DateTimeField(null=True, blank=True, validators=[validate_past])
    edited_fix_at = models.DateTimeField(
        "fix date",
        null=True,
        blank=True,
        validators=[validate_past],
        help_text="When the fix took effect, if not at the close.",
    )
    checked_at = models.DateTimeField(null=True, editable=False)
    error = models.TextField(default="", editable=False)
    # Derived: the state and sentence of its worst variant.
    fix_state = models.CharField(max_length=12, choices=FIX_STATES, default="", editable=False)
    fix_sentence = models.TextField(default="", editable=False)
    comment_marker = models.UUIDField(default=uuid.uuid4, editable=False)
    comment_id = models.CharField(max_length=40, default="", editable=False)
    comment_text = models.TextField(default="", editable=False)
    # A person reopened it, or moved it after we did. From then on, only people close or reopen it.
    left_to_people = models.BooleanField(default=False, editable=False)
    # For one that was filed from here: the rate's band as last labelled, and the `derived_at` it is as of.
    rate_band = models.PositiveSmallIntegerField(null=True, editable=False)
    rated_at = models.DateTimeField(null=True, editable=False)

    objects = TicketQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "site", Lower("reference"), name="one_ticket_a_name")
        ]

    def __str__(self) -> str:
        return self.reference

    def get_absolute_url(self) -> str:
        return reverse("tickets:ticket", args=[self.project.slug, self.pk])

    @property
    def address(self) -> Reference:
        return Reference(self.reference, self.site, self.url)

    @property
    def is_open(self) -> bool:
        return self.state == State.OPEN

    @property
    def fixed_at(self) -> datetime | None:
        """When verification starts. Only a ticket that was closed as done claims a fix."""
        return (self.edited_fix_at or self.closed_at) if self.state == State.DONE else None

    @property
    def status(self) -> str:
        """The FixState's value if it has one, else the State's."""
        return self.state if self.fix_state in ("", FixState.FAILING, FixState.RETIRED) else self.fix_state

    @property
    def short_reference(self) -> str:
        """Without a repository's owner or a URL's scheme, for where room is short."""
        text = self.reference.split("://")[-1]
        text = text.partition("/")[2] if re.fullmatch(r"[^/]+/[^/]+#\d+", text) else text
        return text if len(text) <= 32 else f"{text[:14]}…{text[-16:]}"

    @property
    def status_label(self) -> str:
        return State(self.state).label if self.status == self.state else FixState(self.fix_state).label


class Target(models.Model):
    """A signature, a test, or a signature within a test."""

    signature = models.ForeignKey(Signature, models.CASCADE, null=True, blank=True, related_name="+")
    test = models.ForeignKey(Test, models.CASCADE, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                condition=models.Q(signature__isnull=False) | models.Q(test__isnull=False),
                name="%(class)s_has_a_target",
                violation_error_message="Choose a signature, a test or both.",
            )
        ]

    @property
    def target(self) -> str:
        if self.signature and self.test:
            return f"“{self.signature}” in {self.test}"
        return f"“{self.signature}”" if self.signature else str(self.test)


class LinkQuerySet(models.QuerySet["Link"]):
    def live(self) -> "LinkQuerySet":
        return self.filter(removed_at=None)


class Link(Target):
    """Unlinking keeps the row, as the record of who did what."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="links")
    suites = models.JSONField(default=list, editable=False)  # where the signature had failed when linked
    note = models.TextField(default="", editable=False)  # why, if it was not typed in
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    removed_at = models.DateTimeField(null=True, editable=False)
    removed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    objects = LinkQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.ticket} for {self.target}"


class Suggestion(Target):
    """A link that a ticket or a skip reason points to. A dismissed one stays, and is not made again."""

    DISPOSABLE = models.Q(dismissed=False)  # nobody decided on it, so it goes with a removed run's test

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="suggestions")
    reason = models.TextField()
    exact = models.BooleanField(default=False)
    dismissed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.ticket} for {self.target}"


class Transition(models.Model):
    """Our own closing or reopening of a ticket. As a row, it survives a crash between its steps."""

    class Stage(models.TextChoices):
        SENT = "sent"  # and perhaps never received
        MOVED = "moved"  # its comment is still to come
        DONE = "done"
        DROPPED = "dropped"  # the tracker refused, or things have changed

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="transitions")
    reopens = models.BooleanField()
    night = models.DateField()  # whose cap it uses
    comment = models.TextField()
    marker = models.UUIDField(default=uuid.uuid4)
    version = models.TextField()  # the ticket's, just before it was sent
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.SENT)
    error = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{'Reopening' if self.reopens else 'Closing'} of {self.ticket}"


class Verification(models.Model):
    """The state of a ticket's fix in one variant. Derived; see `FixCheck`."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="verifications")
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="+")
    state = models.CharField(max_length=12, choices=FIX_STATES)
    sentence = models.TextField()
    reason = models.TextField()
    clean_runs = models.PositiveIntegerField()
    needed_runs = models.PositiveIntegerField()
    on = models.DateField(null=True)  # the night on which it was verified, failed again or last failed
    recurred = models.JSONField(default=list)  # the ids of the signatures that came back

    class Meta:
        ordering = ["variant__name"]
        constraints = [
            models.UniqueConstraint(fields=["ticket", "variant"], name="one_verification_a_variant")
        ]

    def __str__(self) -> str:
        return f"{self.variant}: {self.sentence}"
