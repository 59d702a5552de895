"""Throttled passwords, sign-in through a trusted proxy's header, and what a role allows in the admin."""

from contextlib import suppress
from typing import Any

from axes.backends import AxesStandaloneBackend
from django.conf import settings
from django.contrib.auth.backends import BaseBackend, RemoteUserBackend
from django.contrib.auth.middleware import RemoteUserMiddleware
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from triage.models import Role

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
LONGEST_USERNAME = 150
MAINTAINERS_PERMISSIONS = {
    *(f"triage.view_{model}" for model in ("signature", "test")),
    *(f"tickets.{action}_{model}" for action in ("view", "change") for model in ("ticket", "suggestion")),
    *(f"tickets.{action}_link" for action in ("view", "add")),
}


def may_enter_admin(user: Any) -> bool:
    return bool(user.is_active and (user.is_staff or _maintains(user)))


def _maintains(user: Any) -> bool:
    if not hasattr(user, "_maintains"):  # an admin page asks dozens of times
        user._maintains = user.is_active and user.memberships.filter(role__gte=Role.MAINTAINER).exists()
    return bool(user._maintains)


class MaintainersBackend(BaseBackend):
    """It signs nobody in. The admin's lists keep each maintainer to their own projects."""

    def get_user_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        return MAINTAINERS_PERMISSIONS if _maintains(user_obj) else set()

    def has_module_perms(self, user_obj: Any, app_label: str) -> bool:
        return any(name.startswith(f"{app_label}.") for name in self.get_user_permissions(user_obj))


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
