"""Accepting an invitation, with a new account or an existing one."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from triage.accounts.backends import PASSWORD_BACKEND
from triage.accounts.new_users import NewUserForm, secret_link
from triage.models import Invitation, Role

SESSION_KEY = "invitation"


@secret_link
def open_link(request: HttpRequest, token: str) -> HttpResponse:
    """Swaps the secret for a note in the session, so that signing in first does not pass it around."""
    invitation = Invitation.objects.matching(token)
    if invitation is None:
        return _expired(request)
    request.session[SESSION_KEY] = invitation.digest
    return redirect("join")


@login_not_required
@never_cache
def join(request: HttpRequest) -> HttpResponse:
    invitation = Invitation.objects.open().filter(digest=request.session.get(SESSION_KEY, "")).first()
    # A link is worth no more than the present role of whoever made it.
    if invitation is None or invitation.project.role_of(invitation.created_by) != Role.ADMIN:
        return _expired(request)
    if settings.TRIAGE_USER_HEADER and not request.user.is_authenticated:
        # Whoever chose a name and password here would share the account that the proxy later gives that name.
        return redirect_to_login(request.path)
    form = NewUserForm(request.POST or None, initial={"email": invitation.email})
    if request.method != "POST" or not (request.user.is_authenticated or form.is_valid()):
        return render(request, "registration/join.html", {"invitation": invitation, "form": form})

    project = invitation.project
    with transaction.atomic():
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:  # someone else was quicker
            return _expired(request)
        if invitation.email:  # a spare one would let them back in after a removal
            project.invitations.filter(email__iexact=invitation.email).delete()
        if not request.user.is_authenticated:
            login(request, form.save(), backend=PASSWORD_BACKEND)
        membership, _ = project.memberships.get_or_create(user_id=request.user.pk)
        membership.role = max(membership.role, invitation.role)
        membership.save()
    messages.success(request, f"You have joined {project}.")
    return redirect(project)


def _expired(request: HttpRequest) -> HttpResponse:
    return render(request, "registration/join.html", status=404)
