from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from triage.models import Project, Role, Token
from triage.web.access import project_view


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name", "can_upload"]


@project_view(Role.ADMIN)
@never_cache
def tokens(request: HttpRequest, project: Project) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), ""
    if form.is_valid():
        secret = Token.objects.issue(project=project, created_by=request.user, **form.cleaned_data)
        form = TokenForm()
    context = {
        "section": "project_settings",
        "form": form,
        "secret": secret,
        "tokens": project.tokens.filter(revoked_at=None).select_related("created_by").order_by("-pk"),
        "upload_url": request.build_absolute_uri(reverse("api:upload_run", args=[project.slug])),
    }
    return render(request, "triage/tokens.html", context)


@project_view(Role.ADMIN)
@require_POST
def revoke(request: HttpRequest, project: Project, token_id: int) -> HttpResponse:
    token = get_object_or_404(project.tokens, pk=token_id)
    token.revoked_at = token.revoked_at or timezone.now()
    token.save(update_fields=["revoked_at"])
    messages.success(request, f"“{token}” no longer works.")
    return redirect("tokens", project.slug)
