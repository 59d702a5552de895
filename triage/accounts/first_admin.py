"""The one-time link that sets up a new site's first admin."""

from datetime import timedelta

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from triage.accounts.backends import PASSWORD_BACKEND
from triage.accounts.new_users import NewUserForm, secret_link

SALT = "first admin"
LINK_LASTS = timedelta(days=1)


def has_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def setup_path() -> str | None:
    return None if has_admin() else reverse("first_admin", args=[signing.dumps("", salt=SALT)])


@secret_link
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if has_admin() or not _is_current(token):
        return render(request, "registration/first_admin.html", status=404)
    if request.user.is_authenticated and request.method == "POST":  # as under single sign-on
        User.objects.filter(pk=request.user.pk).update(is_staff=True, is_superuser=True)
        return redirect("home")
    form = NewUserForm(request.POST or None, instance=User(is_staff=True, is_superuser=True))
    if not form.is_valid():
        return render(request, "registration/first_admin.html", {"form": form})
    with transaction.atomic():
        if not has_admin():
            login(request, form.save(), backend=PASSWORD_BACKEND)
    return redirect("home")


def _is_current(token: str) -> bool:
    try:
        signing.loads(token, salt=SALT, max_age=LINK_LASTS)
    except signing.BadSignature:
        return False
    return True
