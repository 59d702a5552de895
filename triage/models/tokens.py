"""Tokens for the API. Only a digest is stored, so a token is shown once."""

import secrets
from hashlib import sha256

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import models
from django.utils.crypto import salted_hmac

from triage.models.projects import Project

PREFIX = "ft_"


def secret_digest(secret: str) -> str:
    # A fast hash is enough, as the secret is 256 random bits.
    return sha256(secret.encode()).hexdigest()


def derived_secret(purpose: str, request_key: str, fields: dict[str, object]) -> str:
    """Lets a form that is sent twice show the same secret twice, though none is stored."""
    return salted_hmac(purpose, repr([request_key, sorted(fields.items())]), algorithm="sha256").hexdigest()


class TokenQuerySet(models.QuerySet["Token"]):
    def issue(self, **fields: object) -> str:
        secret = PREFIX + secrets.token_urlsafe(32)
        self.create(digest=secret_digest(secret), **fields)
        return secret

    def issue_once(self, request_key: str, **fields: object) -> tuple["Token", str]:
        """The token and its secret. The same random key and fields give the same pair again."""
        secret = PREFIX + derived_secret("API token", request_key, fields)
        return self.get_or_create(digest=secret_digest(secret), defaults=fields)[0], secret

    def matching(self, secret: str) -> "Token | None":
        return self.filter(digest=secret_digest(secret), revoked_at=None).first()


class Token(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, help_text="Where it is used, such as “nightly workflow”.")
    can_upload = models.BooleanField("may upload results", default=True, help_text="Every token may read.")
    can_decide = models.BooleanField(
        "may make decisions", default=False, help_text="Link tickets, snooze, assign, add notes and correct."
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    last_used_at = models.DateTimeField(null=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    objects = TokenQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def rights(self) -> list[str]:
        return ["read", *["upload"] * self.can_upload, *["decide"] * self.can_decide]

    def author(self) -> User:
        """The account that signs its decisions. It cannot sign in, has no role, and outlives the token."""
        # Nobody can choose such a name, as the sign-up forms refuse spaces.
        return User.objects.get_or_create(
            username=f"{self.name} (token {self.pk})",
            is_active=False,
            defaults={"password": make_password(None)},
        )[0]
