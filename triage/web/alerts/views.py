from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from triage.alerts.messages import latest_night
from triage.alerts.models import Alert, Destination, Topic
from triage.alerts.queueing import queue_trial
from triage.models import Project, Role
from triage.web.access import project_view
from triage.web.confirming import ask_to_confirm
from triage.web.filters import paged

PAGE_SIZE = 20


class DestinationForm(forms.ModelForm):
    topics = forms.MultipleChoiceField(
        label="Tell it when", choices=Topic, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Destination
        fields = ["name", "url_env", "team", "topics", "quiet_when_green"]
        labels = {"team": "About"}

    def __init__(self, *args: Any, site_admin: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["url_env"].disabled = not site_admin
        team: Any = self.fields["team"]
        team.queryset, team.empty_label = self.instance.project.teams.all(), "The whole project"

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if self.instance.project.destinations.exclude(pk=self.instance.pk).filter(name=name).exists():
            raise forms.ValidationError("Another destination has this name.")
        return name


@project_view(Role.ADMIN)
def alerts(request: HttpRequest, project: Project) -> HttpResponse:
    log = Alert.objects.filter(destination__project=project).select_related("destination")
    context = {
        "destinations": project.destinations.select_related("team"),
        "rows": paged(request, log, PAGE_SIZE),
        "is_sending": log.filter(state=Alert.State.WAITING).exists(),
        "example": latest_night(project),
    }
    return render(request, "triage/alerts/alerts.html", context)


@project_view(Role.ADMIN)
def edit_destination(request: HttpRequest, project: Project, pk: int | None = None) -> HttpResponse:
    site_admin = request.user.is_superuser
    if pk is None and not site_admin:
        raise PermissionDenied("Adding a destination needs an admin of the whole site.")
    destination = (
        Destination(project=project) if pk is None else get_object_or_404(project.destinations, pk=pk)
    )
    name = destination.name
    initial = {"team": request.GET.get("team")} if pk is None else None
    form = DestinationForm(request.POST or None, instance=destination, initial=initial, site_admin=site_admin)
    if form.is_bound:
        with project.locked():  # so that a double click finds the name taken
            if form.is_valid():
                # Only what was edited: a worker may be changing its memory.
                destination.save(update_fields=form.changed_data if pk else None)
                messages.success(request, f"Saved {destination}. Send it a test to check its URL.")
                return redirect("alerts", project.slug)
    return render(
        request, "triage/alerts/destination.html", {"section": "alerts", "form": form, "name": name}
    )


@project_view(Role.ADMIN)
@require_POST
def send_trial(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    queue_trial(get_object_or_404(project.destinations, pk=pk))
    return redirect("alerts", project.slug)


@project_view(Role.ADMIN)
def remove_destination(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    if destination := project.destinations.filter(pk=pk).first():
        if "confirmed" not in request.POST:
            return ask_to_confirm(
                request,
                f"Remove the destination {destination}?",
                button="Remove destination",
                back=project.url("destination", pk),
                consequences=["Nothing more is sent there, and its part of the delivery log goes too."],
                section="alerts",
            )
        destination.delete()
        messages.success(request, f"Removed {destination}.")
    return redirect("alerts", project.slug)
