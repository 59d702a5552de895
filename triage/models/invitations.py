"""Invitations to a project. As with API tokens, only a digest is stored, so a link is shown once."""

import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from triage.models.projects import Project, Role
from triage.models.tokens import derived_secret, secret_digest

LASTS = timedelta(days=7)


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def issue(self, **fields: object) -> str:
        secret = secrets.token_urlsafe(32)
        self.create(digest=secret_digest(secret), **fields)
        return secret

    def issue_once(self, request_key: str, **fields: object) -> tuple["Invitation", str, bool]:
        """With its secret, and whether it is new. The same random key and fields give the same one again."""
        secret = derived_secret("invitation", request_key, fields)
        invitation, is_new = self.get_or_create(digest=secret_digest(secret), defaults=fields)
        return invitation, secret, is_new

    def open(self) -> "InvitationQuerySet":
        return self.filter(created_at__gt=timezone.now() - LASTS)

    def matching(self, secret: str) -> "Invitation | None":
        return self.open().filter(digest=secret_digest(secret)).first()


class Invitation(models.Model):
    """It is deleted when it is accepted or withdrawn."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    email = models.EmailField("e-mail", blank=True, help_text="Optional. You also get a link to pass on.")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, editable=False, related_name="+")

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.email or "Anyone with the link"

    @property
    def expires_at(self) -> datetime:
        return self.created_at + LASTS
