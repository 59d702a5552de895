"""A project's members, and inviting more."""

import logging
import secrets
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.mail import send_mail
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from triage.models import Invitation, Membership, Project, Role
from triage.web.access import project_view
from triage.web.confirming import ask_to_confirm

SENT_KEYS, MOST_SENT_KEYS = "invitations_made", 20

logger = logging.getLogger(__name__)


class InvitationForm(forms.ModelForm):
    request_key = forms.CharField(widget=forms.HiddenInput, required=False, initial=secrets.token_urlsafe)

    class Meta:
        model = Invitation
        fields = ["email", "role"]


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=int)


@project_view(Role.ADMIN)
@never_cache
def members(request: HttpRequest, project: Project) -> HttpResponse:
    form, link = InvitationForm(request.POST or None), ""
    if form.is_valid():
        link = _invite(request, project, **form.cleaned_data)
        form = InvitationForm()
    context = {
        "section": "project_settings",
        "form": form,
        "link": link,
        "roles": Role.choices,
        "memberships": project.memberships.select_related("user").order_by("-role", "user__username"),
        "invitations": Invitation.objects.open().filter(project=project).order_by("-pk"),
    }
    return render(request, "triage/settings/members.html", context)


@project_view(Role.ADMIN)
@require_POST
def change_member(request: HttpRequest, project: Project, membership_id: int) -> HttpResponse:
    form = RoleForm(request.POST)
    with project.locked():  # or two admins could remove each other at once
        membership = get_object_or_404(project.memberships, pk=membership_id)
        if not form.is_valid():
            messages.error(request, "Choose a role.")
        elif form.cleaned_data["role"] == Role.ADMIN or _may_step_down(request, membership):
            membership.role = form.cleaned_data["role"]
            membership.save()
            messages.success(request, f"{membership.user} is now {membership.get_role_display().lower()}.")
    return _back(request, project)


@project_view(Role.ADMIN)
def remove_member(request: HttpRequest, project: Project, membership_id: int) -> HttpResponse:
    memberships = project.memberships.filter(pk=membership_id)
    if request.method != "POST" and (membership := memberships.first()):
        return _ask_to_remove(request, membership)
    with project.locked():
        for membership in memberships if request.method == "POST" else ():
            if _may_step_down(request, membership):
                membership.delete()
                messages.success(request, f"{membership.user} is no longer a member.")
                if tokens := _tokens_of(membership):
                    messages.warning(request, tokens)
    return _back(request, project)


@project_view(Role.ADMIN)
@require_POST
def withdraw_invitation(request: HttpRequest, project: Project, invitation_id: int) -> HttpResponse:
    project.invitations.filter(pk=invitation_id).delete()
    messages.success(request, "The invitation no longer works.")
    return _back(request, project)


def _invite(request: HttpRequest, project: Project, request_key: str, **fields: Any) -> str:
    """Its link. A reload shows the same one, and never revives one that was used or withdrawn."""
    key, sent = request_key or secrets.token_urlsafe(), request.session.get(SENT_KEYS, [])
    with project.locked():
        invitation, secret, is_new = Invitation.objects.issue_once(
            key, project_id=project.pk, created_by_id=request.user.pk, **fields
        )
        if is_new and invitation.digest in sent:
            invitation.delete()
            messages.info(request, "This form was sent before, so no other invitation was made.")
            return ""
    link = settings.TRIAGE_URL + reverse("invitation", args=[secret])
    if is_new:
        request.session[SENT_KEYS] = [*sent, invitation.digest][-MOST_SENT_KEYS:]
    if is_new and invitation.email:
        _mail_invitation(request, project, invitation.email, link)
    return link


def _ask_to_remove(request: HttpRequest, membership: Membership) -> HttpResponse:
    unaddressed = (
        Invitation.objects.open()
        .filter(project=membership.project, email="")
        .exclude(created_by=membership.user)
    )
    consequences = [
        "They stop being an owner, an assignee and a member of any team.",
        "Invitations that they made, or that were sent to their address, stop working.",
        "Invitations with no address still work for anyone who has the link." * unaddressed.exists(),
        _tokens_of(membership),
    ]
    return ask_to_confirm(
        request,
        f"Remove {membership.user} from {membership.project}?",
        button="Remove member",
        back=membership.project.url("members"),
        consequences=list(filter(None, consequences)),
        section="project_settings",
    )


def _tokens_of(membership: Membership) -> str:
    """They are not revoked, as the nightly's uploads may depend on them."""
    tokens = membership.project.tokens.filter(created_by=membership.user, revoked_at=None)
    names = ", ".join(f"“{token}”" for token in tokens)
    return names and f"API tokens that they made still work until you revoke them: {names}."


def _may_step_down(request: HttpRequest, membership: Membership) -> bool:
    admins = membership.project.memberships.filter(role=Role.ADMIN, user__is_active=True)
    if request.user.is_superuser or admins.exclude(pk=membership.pk).exists():
        return True
    messages.error(request, "You are the only admin. Make someone else an admin first.")
    return False


def _back(request: HttpRequest, project: Project) -> HttpResponse:
    is_still_admin = project.role_of(request.user) == Role.ADMIN
    return redirect("members", project.slug) if is_still_admin else redirect("home")


def _mail_invitation(request: HttpRequest, project: Project, address: str, link: str) -> None:
    if not settings.HAS_MAIL_SERVER:
        messages.warning(request, "This site has no mail server, so pass the link on yourself.")
        return
    context = {"project": project, "inviter": request.user, "link": link}
    body = render_to_string("registration/invitation_email.txt", context)
    try:
        send_mail(f"Join {project} on Flake Triage", body, None, [address])
    except (OSError, ValueError) as error:
        logger.warning("An invitation could not be mailed: %s", error)
        messages.warning(request, "The mail could not be sent, so pass the link on yourself.")
    else:
        messages.success(request, f"The invitation was mailed to {address}.")
