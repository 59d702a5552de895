from typing import Any

from django import forms

from triage.tickets.drafts.compose import MAX_TITLE, Draft, split_labels
from triage.tickets.drafts.markup import Markup
from triage.tickets.models import TicketSettings, Tracker
from triage.tickets.models.tickets import validate_past
from triage.tickets.trackers import State

FOOTER_ROOM = 100


class FixDateForm(forms.Form):
    fixed_at = forms.DateTimeField(
        label="Fix date",
        required=False,
        validators=[validate_past],
        widget=forms.DateTimeInput(format="%Y-%m-%dT%H:%M", attrs={"type": "datetime-local"}),
    )


class StateForm(forms.Form):
    title = forms.CharField(max_length=MAX_TITLE, required=False)
    state = forms.ChoiceField(choices=[(state.value, state.label) for state in State])


class DraftForm(forms.Form):
    marker = forms.UUIDField(widget=forms.HiddenInput)
    title = forms.CharField(max_length=MAX_TITLE)
    labels = forms.CharField(max_length=1000, required=False, help_text="Separated by commas.")
    body = forms.CharField(widget=forms.Textarea({"rows": 24, "class": "source", "spellcheck": "false"}))

    def __init__(self, *args: Any, markup: Markup, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.longest = markup.max_body - FOOTER_ROOM

    @staticmethod
    def values_of(draft: Draft) -> dict[str, str]:
        return {"title": draft.title, "body": draft.body, "labels": ", ".join(draft.labels)}

    def clean_body(self) -> str:
        body = self.cleaned_data["body"].replace("\r\n", "\n")
        if len(body) > self.longest:
            raise forms.ValidationError(f"The tracker takes at most {self.longest:,} characters.")
        return body

    def draft(self) -> Draft:
        data = self.cleaned_data
        return Draft(" ".join(data["title"].split()), data["body"], split_labels(data["labels"]))


class TrackerForm(forms.ModelForm):
    class Meta:
        model = Tracker
        fields = (
            *("kind", "url", "token_env", "account", "api_url", "query", "issue_type"),
            *("links_exact_names", "keeps_comment", "keeps_rate_label", "files_broken"),
            *("closes_passing", "reopens_failed", "nightly_cap"),
        )

    def __init__(self, *args: Any, site_admin: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in Tracker.SITE_ADMIN_FIELDS:
            self.fields[name].disabled = not site_admin


class TicketSettingsForm(forms.ModelForm):
    class Meta:
        model = TicketSettings
        fields = ("title", "labels", "body", "url_templates")
        widgets = {
            "body": forms.Textarea({"rows": 20, "class": "source"}),
            "url_templates": forms.Textarea({"rows": 2, "class": "source"}),
        }
