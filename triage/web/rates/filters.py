"""Which months and tests the address asks for."""

from datetime import date
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from triage.figures.months import MOST_MONTHS, MonthRange
from triage.models import Project
from triage.models.failures import CATEGORY_CHOICES
from triage.models.tests import VERDICTS
from triage.web.failures.selection import FailureSelection
from triage.web.filters import AddressFilters

# Tabs above a chart: the `months` parameter, and how many it means.
PRESETS = {"3": 3, "12": 12, "24": 24, "all": MOST_MONTHS}
RANKING_MONTHS = 3
ORDERS = {
    "changed": "Recently changed",
    "worst": "Highest rate",
    "flakiest": "Flakiest",
    "time": "Most time lost",
}


def month_field(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m", "%Y-%m-%d", "%Y/%m", "%b %Y", "%B %Y"],
        error_messages={"invalid": "Write a month such as 2023-03."},
    )


def history_of(project: Project) -> MonthRange | None:
    first = project.nights.order_by("date").values_list("date", flat=True).first()
    if first is None or project.latest_night is None:
        return None
    return MonthRange.of_nights(min(first, project.latest_night), project.latest_night)


class SpanFilters(AddressFilters):
    usual_preset = "12"

    months = forms.ChoiceField(choices=[(name, name) for name in PRESETS], required=False)
    outages = forms.ChoiceField(choices=[("in", "in"), ("out", "out")], required=False)
    variant = forms.CharField(required=False)

    def __init__(self, query: QueryDict, history: MonthRange, teams_of: Project | None = None) -> None:
        super().__init__(query)
        if teams_of:
            self.offer_teams(teams_of)
        self.history = history
        self.fields["from"] = month_field("From")  # a keyword, so it cannot be declared above
        self.fields["to"] = month_field("To")
        self.full_clean()

    def clean(self) -> None:
        if self.history.between(*self._dates) is None:
            self.cleaned_data.pop("from", None)
            self.add_error("to", f"No results lie between those dates. They cover {self.history}.")

    def kept(self) -> dict[str, str]:
        """The parameters that a link to another chart should carry along."""
        months = {name: self.value(name).isoformat()[:7] for name in ("from", "to") if self.value(name)}
        return months | {name: self.value(name) for name in ("months", "outages") if self.value(name)}

    def counted(self, project: Project, **more: Any) -> FailureSelection:
        """The failures that its months' rates count."""
        chosen = {name: self.value(name) or "" for name in ("variant", "outages")}
        return FailureSelection(project, *self.span.nights, team=self.chosen_team).but(**chosen | more)

    @property
    def has_dates(self) -> bool:
        return any(self._dates)

    @property
    def preset(self) -> str:
        return "" if self.has_dates else self.value("months") or self.usual_preset

    @property
    def tabs(self) -> list[tuple[str, str, bool]]:
        """Each preset that differs from the whole history: its name, its label and whether it is shown."""
        length = len(self.history.months)
        shorter = [name for name, count in PRESETS.items() if count < length and name != "all"]
        shown = self.preset if self.preset in (*shorter, "") else "all"
        labels = {name: f"{name} months" for name in shorter} | {"all": "All"}
        return [(name, label, name == shown) for name, label in labels.items()]

    @cached_property
    def span(self) -> MonthRange:
        if self.has_dates and (chosen := self.history.between(*self._dates)):
            return chosen
        return self.history.latest(PRESETS[self.preset])

    @property
    def ranking_span(self) -> MonthRange:
        """The months that decide what is worst: those that were asked for by date, or else the latest."""
        return self.span if self.has_dates else self.span.latest(RANKING_MONTHS)

    @property
    def without_outages(self) -> bool:
        return self.value("outages") == "out"

    @property
    def _dates(self) -> tuple[date | None, date | None]:
        return self.value("from"), self.value("to")


class TestsFilters(SpanFilters):
    q = forms.CharField(label="Search", required=False, max_length=1000)
    suite = forms.CharField(required=False, strip=False)
    category = forms.ChoiceField(choices=CATEGORY_CHOICES, required=False)
    verdict = forms.ChoiceField(choices=[(name, name) for name in VERDICTS], required=False)
    mine = forms.BooleanField(required=False)
    order = forms.ChoiceField(choices=ORDERS, required=False)
    news = forms.DateField(label="News of the week to", required=False)
    repeating = forms.DateField(label="Failing repeatedly in the week to", required=False)
    together = forms.DateField(label="Broke together in the week to", required=False)
    began = forms.DateField(label="Broke together on", required=False)

    @property
    def chosen_order(self) -> str:
        """What changed lately says nothing of one category, or of months that were picked by date."""
        return self.value("order") or ("worst" if self.has_dates or self.value("category") else "changed")

    def clean_news(self) -> date | None:
        return self._week_ending("news")

    def clean_repeating(self) -> date | None:
        return self._week_ending("repeating")

    def clean_together(self) -> date | None:
        return self._week_ending("together")

    @property
    def of_the_mail(self) -> dict[str, str]:
        """The parameters that narrow the page to one of the weekly mail's lists."""
        names = ("news", "repeating", "together", "began")
        return {name: self.value(name).isoformat() for name in names if self.value(name)}

    def _week_ending(self, name: str) -> date | None:
        last = self.cleaned_data[name]
        if last and last < self.history.first:
            raise forms.ValidationError(f"No results are that old. They cover {self.history}.")
        return last


class OneTestFilters(SpanFilters):
    """`month`, `category` and `signature` narrow only the list of failures."""

    usual_preset = "24"

    month = month_field("Month")
    category = forms.ChoiceField(choices=CATEGORY_CHOICES, required=False)
    signature = forms.CharField(required=False)
