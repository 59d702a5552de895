import secrets
from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from triage.lib.wording import day, some_of
from triage.models import Project, Role, Token
from triage.web.access import project_view
from triage.web.confirming import ask_to_confirm

# After a double click, only the second answer is seen, so it must show the secret too.
SHOWN_AGAIN_WITHIN = timedelta(minutes=1)


class TokenForm(forms.ModelForm):
    request_key = forms.CharField(widget=forms.HiddenInput, required=False, initial=secrets.token_urlsafe)

    class Meta:
        model = Token
        fields = ["name", "can_upload", "can_decide"]


@project_view(Role.ADMIN)
@never_cache
def tokens(request: HttpRequest, project: Project) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), ""
    if form.is_valid():
        key = form.cleaned_data.pop("request_key") or secrets.token_urlsafe()
        token, secret = Token.objects.issue_once(
            key, project_id=project.pk, created_by_id=request.user.pk, **form.cleaned_data
        )
        if token.revoked_at or timezone.now() - token.created_at > SHOWN_AGAIN_WITHIN:
            messages.info(request, f"This form has already created “{token}”. No other token was made.")
            return redirect("tokens", project.slug)
        form = TokenForm()
    context = {
        "section": "project_settings",
        "form": form,
        "secret": secret,
        "tokens": project.tokens.filter(revoked_at=None).select_related("created_by").order_by("-pk"),
        "upload_url": request.build_absolute_uri(project.url("api:upload_run")),
    }
    return render(request, "triage/tokens.html", context)


@project_view(Role.ADMIN)
def revoke(request: HttpRequest, project: Project, token_id: int) -> HttpResponse:
    token = get_object_or_404(project.tokens, pk=token_id)
    if request.method != "POST" and not token.revoked_at:
        used = token.last_used_at and day(token.last_used_at.astimezone(project.zone))
        return ask_to_confirm(
            request,
            f"Revoke “{token}”?",
            button="Revoke",
            back=project.url("tokens"),
            facts=[("May", some_of(token.rights).capitalize()), ("Last used", used or "Never")],
            consequences=[
                "Every job and script that uses it is refused from now on. This cannot be undone.",
                "What it has uploaded or decided stays.",
            ],
            section="project_settings",
        )
    project.tokens.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())
    messages.success(request, f"“{token}” no longer works.")
    return redirect("tokens", project.slug)
