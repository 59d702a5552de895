from typing import Any

from django import forms

from ingest.models import Source
from ingest.servers import SERVERS
from ingest.sources.saving import default_since, kind_of
from triage.lib.forms import as_form_error
from triage.models import Project
from triage.models.projects import DEFAULT_VARIANT, MAX_NAME_LENGTH, checked_name

NARROWING = ["branch", "tag", "exclude", "since", "count_all", "matrix_variants", "log_url", "parameters"]
WIDGETS = {
    "exclude": forms.Textarea({"rows": 2}),
    "parameters": forms.Textarea({"rows": 2}),
    "since": forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
    "url": forms.TextInput({"placeholder": "https://ci.example.com/project/Nightly", "inputmode": "url"}),
}


class EditForm(forms.ModelForm):
    """The URL and variant cannot be edited, as the same builds would then be stored again."""

    class Meta:
        model = Source
        fields = ["token_env", *NARROWING]
        widgets = WIDGETS

    def __init__(self, *args: Any, may_name_token: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not may_name_token:
            del self.fields["token_env"]
        if self.instance.pk and not SERVERS[self.instance.kind].has_parameters:
            del self.fields["parameters"]

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in NARROWING]

    @property
    def narrowing_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in NARROWING if name in self.fields]


class ConnectForm(EditForm):
    project_name = forms.CharField(
        label="Project", max_length=MAX_NAME_LENGTH, help_text="A new name creates it."
    )
    variant_name = forms.CharField(
        label="Variant",
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text="If the same tests also run another way, name this one, such as GA or Beta.",
    )
    kind = forms.ChoiceField(
        label="Server", required=False, choices=[("", "Tell from the URL"), *Source.Kind.choices]
    )
    field_order = ["url", "kind", "token_env", "project_name", "variant_name"]

    class Meta(EditForm.Meta):
        fields = ["url", "kind", "token_env", *NARROWING]
        help_texts = {"url": "The page that lists the nightly builds, as it is in your browser."}

    def __init__(self, *args: Any, project: Project | None = None, **kwargs: Any) -> None:
        super().__init__(*args, initial={"since": default_since()}, **kwargs)
        self.fields["since"].required = False
        self.project = project
        if project:
            del self.fields["project_name"]

    def clean_since(self) -> Any:
        return self.cleaned_data["since"] or default_since()

    def clean_kind(self) -> str:
        url = self.cleaned_data.get("url", "")
        kind = self.cleaned_data["kind"] or kind_of(url)
        if url and not kind:
            raise forms.ValidationError("The URL does not show which kind of server it is. Choose one.")
        return kind

    @as_form_error()
    def clean_project_name(self) -> str:
        name = checked_name(self.cleaned_data["project_name"], "project")
        self.project = Project.objects.find(name) or Project(name=name)  # saved only with the source
        return name

    @as_form_error()
    def clean_variant_name(self) -> str:
        return checked_name(self.cleaned_data["variant_name"] or DEFAULT_VARIANT, "variant")

    def clean(self) -> None:
        super().clean()
        if self.project:
            self.instance.project = self.project
