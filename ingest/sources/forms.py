from typing import Any

from django import forms

from ingest.models import Source
from ingest.servers import SERVERS
from ingest.sources.saving import NARROWING, OPTIONS, default_matrix_variants, default_since, kind_of
from ingest.sources.stored_builds import same_source
from triage.lib.forms import as_form_error
from triage.models import Project
from triage.models.projects import DEFAULT_VARIANT, MAX_NAME_LENGTH, checked_name

WIDGETS = {
    "exclude": forms.Textarea({"rows": 2}),
    "parameters": forms.Textarea({"rows": 2}),
    "since": forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
    "url": forms.TextInput({"placeholder": "https://ci.example.com/project/Nightly", "inputmode": "url"}),
}


class SourceForm(forms.ModelForm):
    variant_name = forms.CharField(
        label="Variant",
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text="If the same tests also run another way, name this one, such as GA or Beta.",
    )
    field_order = ["url", "kind", "token_env", "project_name", "variant_name"]

    class Meta:
        model = Source
        fields = ["url", *OPTIONS]
        widgets = WIDGETS
        help_texts = {"url": "The page that lists the nightly builds, as it is in your browser."}

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in NARROWING]

    @property
    def narrowing_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in NARROWING if name in self.fields]

    @property
    def variant(self) -> str:
        return self.cleaned_data["variant_name"]

    @as_form_error()
    def clean_variant_name(self) -> str:
        return checked_name(self.cleaned_data["variant_name"] or DEFAULT_VARIANT, "variant")


class EditForm(SourceForm):
    def __init__(self, data: Any = None, *, instance: Source, may_name_token: bool = True) -> None:
        kept = {"url": instance.url, "variant_name": instance.variant.name}
        # A form that lacks these two, such as one opened before an upgrade, leaves them as they are.
        super().__init__(data and kept | dict(data.items()), instance=instance, initial=kept)
        self.fields["variant_name"].help_text = "If you change it, the results that it has loaded move too."
        if not may_name_token:
            del self.fields["token_env"], self.fields["url"]  # the token is sent to the URL
        if not SERVERS[instance.kind].has_parameters:
            del self.fields["parameters"]

    @property
    def source_fields(self) -> list[str]:
        return [name for name in self.fields if name != "variant_name"]

    def full_clean(self) -> None:
        super().full_clean()  # only now does the instance have the new values
        is_moved = {"url", "variant_name", "branch", "tag"}.intersection(self.changed_data)
        if self.is_valid() and is_moved and same_source(self.instance, self.variant):
            self.add_error(
                None, "Another source has this URL, variant, branch and tag. Remove one of the two."
            )


class ConnectForm(SourceForm):
    project_name = forms.CharField(
        label="Project", max_length=MAX_NAME_LENGTH, help_text="A new name creates it."
    )
    kind = forms.ChoiceField(
        label="Server", required=False, choices=[("", "Tell from the URL"), *Source.Kind.choices]
    )

    class Meta(SourceForm.Meta):
        fields = ["url", "kind", *OPTIONS]

    def __init__(self, data: Any = None, *, project: Project | None = None) -> None:
        super().__init__(data, initial={"since": default_since()})
        self.fields["since"].required = False
        self.project = project
        if project:
            del self.fields["project_name"]

    @property
    def needs_narrowing(self) -> bool:
        return self.is_bound and any(name in self.errors or name in self.changed_data for name in NARROWING)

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

    def clean(self) -> None:
        super().clean()
        if self.project:
            self.instance.project = self.project
        if not self.errors and not self.cleaned_data["matrix_variants"]:
            self.cleaned_data["matrix_variants"] = default_matrix_variants(
                self.cleaned_data["kind"], self.variant
            )
