"""A project's own settings, and the download of its history."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from triage.data.export import history_csv
from triage.lib.forms import as_form_error
from triage.lib.wakeups import wake
from triage.models import Project, Role
from triage.models.faults import FAULT_CHOICES
from triage.models.projects import checked_name, time_zone_names
from triage.record.runs import recut_nights
from triage.web.access import project_view
from triage.web.downloads import csv_response


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "time_zone", "cutover_hour", "public", "keep_logs_days"]
        help_texts = {"name": "Renaming keeps the project's addresses."}
        widgets = {"time_zone": forms.TextInput({"list": "time-zones"})}

    @as_form_error()
    def clean_name(self) -> str:
        name = checked_name(self.cleaned_data["name"], "project")
        # Commands and the API find a project by its name in any letter case, or by its slug.
        if Project.objects.exclude(pk=self.instance.pk).find(name):
            raise forms.ValidationError("Another project has this name.")
        return name


class FaultsForm(forms.Form):
    environment_faults = forms.MultipleChoiceField(
        label="These are the environment's fault",
        choices=FAULT_CHOICES,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="The rest are the code's. Timeout does not include the runner's own time limit.",
    )


@project_view(Role.ADMIN)
def project_settings(request: HttpRequest, project: Project) -> HttpResponse:
    # The form writes to its instance even when it is refused, so it gets a copy.
    form = SettingsForm(request.POST or None, instance=Project.objects.get(pk=project.pk))
    if not form.is_valid():
        context = {"form": form, "time_zones": time_zone_names()}
        return render(request, "triage/settings/general.html", context)
    with project.locked():
        form.instance.save(update_fields=form.changed_data)
        if {"time_zone", "cutover_hour"} & set(form.changed_data):
            recut_nights(project)
            wake("triage.derive_project", project.pk)
    messages.success(request, "The settings are saved.")
    return redirect("project_settings", project.slug)


@project_view(Role.ADMIN)
def project_faults(request: HttpRequest, project: Project) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    form = FaultsForm(posted, initial={"environment_faults": project.environment_faults})
    if not form.is_valid():
        return render(request, "triage/settings/faults.html", {"form": form, "section": "project_settings"})
    Project.objects.filter(pk=project.pk).update(**form.cleaned_data)
    messages.success(request, "The settings are saved.")
    return redirect("project_faults", project.slug)


@project_view(Role.MAINTAINER)
def export_history(request: HttpRequest, project: Project) -> StreamingHttpResponse:
    return csv_response(f"{project.slug}-history.csv", history_csv(project))
