from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.html import format_html

from ingest.uploads.importing import parse_start
from ingest.uploads.summary import variants_of
from triage.lib.forms import as_form_error
from triage.lib.wording import some_of
from triage.models import Project, Run
from triage.models.projects import MAX_NAME_LENGTH, checked_name
from triage.record.correcting import check_variant
from triage.record.identity import MAX_ID_LENGTH, in_utc


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        return [forms.FileField.clean(self, file) for file in data or [None]]


class UploadForm(forms.Form):
    project_name = forms.CharField(
        label="Project", max_length=MAX_NAME_LENGTH, help_text="A new name creates it."
    )
    results = SeveralFilesField(
        label="Files",
        allow_empty_file=True,
        help_text="Together they are one run, unless their format names its runs.",
    )
    variant = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, help_text="Such as GA or Beta.")
    run_id = forms.CharField(required=False, max_length=MAX_ID_LENGTH, help_text="Joins shards and re-runs.")
    started_at = forms.CharField(
        required=False,
        widget=forms.TextInput({"type": "datetime-local"}),
        help_text="In the project's time zone.",
    )

    @as_form_error()
    def clean_started_at(self) -> str:
        parse_start(self.cleaned_data["started_at"])
        return self.cleaned_data["started_at"]


class CorrectionForm(forms.Form):
    """Several runs can share a variant, but not a start."""

    started_at = forms.CharField(label="Start", widget=forms.TextInput({"type": "datetime-local"}))
    variant = forms.CharField(max_length=MAX_NAME_LENGTH)

    def __init__(self, project: Project, runs: Sequence[Run], data: QueryDict | None) -> None:
        self._project, self._runs = project, runs
        start, variants = runs[0].started_at.astimezone(project.zone), variants_of(runs)
        initial = {"started_at": f"{start:%Y-%m-%dT%H:%M}", "variant": "" if variants[1:] else variants[0]}
        super().__init__(data, initial=initial)
        known = some_of(list(project.variants.values_list("name", flat=True)), 10)
        self.fields["variant"].help_text = format_html("So far: {}.", known)
        self.fields["started_at"].help_text = f"In the project's time zone, {project.time_zone}."
        if runs[1:]:
            del self.fields["started_at"]

    @property
    def new_start(self) -> datetime | None:
        return self.cleaned_data["started_at"] if "started_at" in self.changed_data else None

    @property
    def new_variant(self) -> str:
        return self.cleaned_data["variant"] if "variant" in self.changed_data else ""

    @as_form_error()
    def clean_started_at(self) -> datetime | None:
        return in_utc(parse_start(self.cleaned_data["started_at"]), self._project.zone)

    @as_form_error()
    def clean_variant(self) -> str:
        name = checked_name(self.cleaned_data["variant"], "variant")
        check_variant(self._project, self._runs, name)
        return name
