"""The one-time link that sets up a new site's first admin."""

from datetime import timedelta

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

SALT = "first admin"
LINK_LASTS = timedelta(days=1)


class NewUserForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {"username": "", "email": "For reports and password resets. Optional."}

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters."
        self.fields["password2"].help_text = ""


def has_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def setup_path() -> str | None:
    return None if has_admin() else reverse("first_admin", args=[signing.dumps("", salt=SALT)])


@login_not_required
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if has_admin() or not _is_current(token):
        return render(request, "registration/first_admin.html", status=404)
    form = NewUserForm(request.POST or None, instance=User(is_staff=True, is_superuser=True))
    if not form.is_valid():
        return render(request, "registration/first_admin.html", {"form": form})
    with transaction.atomic():
        if not has_admin():
            login(request, form.save(), backend="django.contrib.auth.backends.ModelBackend")
    return redirect("home")


def _is_current(token: str) -> bool:
    try:
        signing.loads(token, salt=SALT, max_age=LINK_LASTS)
    except signing.BadSignature:
        return False
    return True
