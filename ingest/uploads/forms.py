from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from ingest.uploads.importing import parse_start
from triage.lib.forms import as_form_error
from triage.models.projects import MAX_NAME_LENGTH
from triage.record.identity import MAX_ID_LENGTH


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
