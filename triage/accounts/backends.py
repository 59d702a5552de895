"""Throttled passwords, and sign-in through a trusted proxy's header."""

from contextlib import suppress
from typing import Any

from axes.backends import AxesStandaloneBackend
from django.conf import settings
from django.contrib.auth.backends import RemoteUserBackend
from django.contrib.auth.middleware import RemoteUserMiddleware
from django.core.exceptions import ValidationError
from django.http import HttpRequest

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
LONGEST_USERNAME = 150


class Throttle(AxesStandaloneBackend):
    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> None:
        # Scripts have no request to throttle, and wrong passwords must not lock out single sign-on.
        if request is not None and "password" in credentials:
            super().authenticate(request, **credentials)


class ProxyBackend(RemoteUserBackend):
    """A name that is new gets an account, with no password and no role in any project."""

    def authenticate(self, request: HttpRequest | None, remote_user: str) -> Any:  # type: ignore[override]
        if len(remote_user) > LONGEST_USERNAME or not remote_user.isprintable():
            return None
        return super().authenticate(request, remote_user)

    def configure_user(self, request: HttpRequest | None, user: Any, created: bool = True) -> Any:
        if created:
            user.set_unusable_password()
        if request and (email := request.META.get(settings.TRIAGE_EMAIL_HEADER)):
            with suppress(ValidationError):
                user.email = user._meta.get_field("email").clean(email, user)
        user.save(update_fields=["password", "email"])
        return user


class ProxyMiddleware(RemoteUserMiddleware):
    """`trust_proxies` has already taken the header off any request that did not come from a proxy."""

    @property
    def header(self) -> str:  # type: ignore[override]
        return settings.TRIAGE_USER_HEADER

    def process_request(self, request: HttpRequest) -> None:
        if self.header:
            super().process_request(request)
