"""Changing and resetting a password: Django's views, with the site's pages and address."""

from collections.abc import Iterable
from typing import Any

from axes.utils import reset as forget_failed_sign_ins
from django.conf import settings
from django.contrib.auth import views
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.urls import reverse_lazy

from triage.models.password_resets import MOST_IN_AN_HOUR, PasswordReset


class ThrottledResetForm(PasswordResetForm):
    def get_users(self, email: str) -> Iterable[Any]:
        # The answer is the same when no link is sent, or it would tell who has an account.
        return filter(PasswordReset.objects.allow, super().get_users(email))


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "registration/new_password.html"
    success_url = reverse_lazy("home")
    success_message = "Your password is changed."


class AskForReset(SuccessMessageMixin, views.PasswordResetView):
    form_class = ThrottledResetForm
    template_name = "registration/forgotten_password.html"
    subject_template_name = "registration/reset_subject.txt"
    email_template_name = "registration/reset_email.txt"
    success_url = reverse_lazy("login")
    success_message = (
        "If an account has that address, a link is on its way there, "
        f"unless {MOST_IN_AN_HOUR} were sent in the last hour."
    )

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["email"].label = "E-mail"
        return form

    def setup(self, *args: Any, **kwargs: Any) -> None:
        super().setup(*args, **kwargs)
        self.extra_context = {"has_mail_server": settings.HAS_MAIL_SERVER}
        self.extra_email_context = {"site_url": settings.TRIAGE_URL}  # a request's Host can be forged


class ResetPassword(SuccessMessageMixin, views.PasswordResetConfirmView):
    template_name = "registration/new_password.html"
    success_url = reverse_lazy("login")
    success_message = "Your password is changed. Sign in with it."

    def form_valid(self, form: Any) -> HttpResponse:
        forget_failed_sign_ins(username=form.user.get_username())
        return super().form_valid(form)
