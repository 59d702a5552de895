from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from triage.models.projects import time_zone_names
from triage.reports.models import Subscription

MOST_SUITES = 200
WHOLE, SUITES, TEAM, OWNED = "whole", "suites", "team", "owned"
COVERS = {WHOLE: "The whole project", SUITES: "Some suites", TEAM: "One team", OWNED: "The tests that I own"}


def time_zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in time_zone_names()]


class SubscriptionForm(forms.ModelForm):
    """For a subscription whose project, and user if it is not a list's, are already set."""

    address = forms.EmailField(label="E-mail address", max_length=254)
    covers = forms.ChoiceField(label="What it covers", choices=COVERS, widget=forms.RadioSelect)
    suites = forms.MultipleChoiceField(required=False)
    time_zone = forms.ChoiceField(choices=time_zones)

    class Meta:
        model = Subscription
        fields = ["suites", "team", "weekday", "hour", "time_zone"]

    def __init__(self, data: Any, instance: Subscription) -> None:
        covers = (
            OWNED if instance.only_owned else TEAM if instance.team else SUITES if instance.suites else WHOLE
        )
        super().__init__(data, instance=instance, initial={"covers": covers, "address": instance.address})
        known = instance.project.tests.filter(merged_into=None).values_list("suite", flat=True).distinct()
        self.suite_names = sorted({*known, *instance.suites} - {""})
        self.fields["suites"].choices = [(name, name) for name in self.suite_names]  # type: ignore[attr-defined]
        teams = self.fields["team"].queryset = instance.project.teams.all()  # type: ignore[attr-defined]
        offered = {TEAM: teams.exists(), OWNED: instance.user is not None}
        self.fields["covers"].choices = [each for each in COVERS.items() if offered.get(each[0], True)]  # type: ignore[attr-defined]
        if instance.user and instance.address:
            del self.fields["address"]  # the account's is used

    @property
    def suite_boxes(self) -> list[tuple[str, bool]]:
        """Each suite and whether it is ticked. A widget is too slow for thousands."""
        ticked = set(self["suites"].value() or ())
        return [(name, name in ticked) for name in self.suite_names]

    def clean_address(self) -> str:
        address = self.cleaned_data["address"]
        others = self.instance.project.subscriptions.filter(user=None).exclude(pk=self.instance.pk)
        if self.instance.user is None and others.filter(list_address__iexact=address).exists():
            raise ValidationError("This list is already here. Edit its entry instead.")
        return address

    def clean(self) -> None:
        chosen = self.cleaned_data
        if chosen.get("covers") != TEAM:
            chosen["team"] = None
        elif "team" in chosen and not chosen["team"]:
            self.add_error("team", "Choose a team.")
        if chosen.get("covers") != SUITES:
            chosen["suites"] = []
        elif "suites" in chosen and not 0 < len(chosen["suites"]) <= MOST_SUITES:
            self.add_error("suites", f"Choose 1 to {MOST_SUITES} suites.")

    def subscribe(self) -> Subscription:
        subscription, chosen = self.instance, self.cleaned_data
        subscription.suites = sorted(set(chosen["suites"]))
        subscription.only_owned, subscription.team = chosen["covers"] == OWNED, chosen["team"]
        if subscription.user is None:
            subscription.list_address = chosen["address"]
        elif "address" in chosen:
            subscription.user.email = chosen["address"]
            subscription.user.save(update_fields=["email"])
        subscription.start()
        return subscription


class WeekForm(forms.Form):
    week = forms.DateField(
        label="Week ending",
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        input_formats=["%Y-%m-%d"],
        error_messages={"invalid": "Write a date such as 2023-03-31."},
    )

    def clean_week(self) -> Any:
        last = self.cleaned_data["week"]
        if last and not 1970 <= last.year <= 2999:
            raise ValidationError("Write a date such as 2023-03-31.")
        return last
