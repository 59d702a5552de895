"""Which nights the address asks for."""

from datetime import date
from functools import cached_property

from django import forms
from django.http import QueryDict

from triage.figures.nights import counted_nights, latest_nights
from triage.lib.wording import day
from triage.models import Project
from triage.models.failures import CATEGORY_CHOICES
from triage.web.filters import AddressFilters


def night_field(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d %B %Y"],
        error_messages={"invalid": "Write a date such as 2023-03-31."},
    )


class NightFilters(AddressFilters):
    def __init__(self, query: QueryDict, project: Project) -> None:
        super().__init__(query)
        self.project = project

    def night_up_to(self, name: str) -> date | None:
        """The latest night with results, up to the date in this field."""
        if (asked := self.cleaned_data[name]) is None:
            return None
        night = counted_nights(self.project).filter(date__lte=asked).first()
        if night is None:
            raise forms.ValidationError(f"There are no results on or before {day(asked)}.")
        return night


class NightSpanFilters(NightFilters):
    """A number of nights that have results, ending at `until` or else at the latest."""

    lengths: tuple[int, ...] = (30, 90, 365)

    until = night_field("Up to")
    variant = forms.CharField(required=False)
    suite = forms.CharField(required=False, strip=False)

    def __init__(self, query: QueryDict, project: Project) -> None:
        super().__init__(query, project)
        self.fields["nights"] = forms.TypedChoiceField(
            choices=[(length, length) for length in self.lengths], coerce=int, required=False
        )
        self.full_clean()

    def clean_until(self) -> date | None:
        return self.night_up_to("until")

    @property
    def length(self) -> int:
        return self.value("nights") or 30

    @cached_property
    def shown(self) -> list[date]:
        """Oldest first."""
        return latest_nights(self.project, self.length, self.value("until"))


class GridFilters(NightSpanFilters):
    lengths = (14, 30, 60, 90)

    category = forms.ChoiceField(choices=CATEGORY_CHOICES, required=False)
    passing = forms.BooleanField(required=False)


class CompareFilters(NightFilters):
    before = night_field("Earlier night")
    after = night_field("Later night")

    def clean_before(self) -> date | None:
        return self.night_up_to("before")

    def clean_after(self) -> date | None:
        return self.night_up_to("after")

    def pair(self) -> tuple[date, date] | None:
        """Unless the address says otherwise, the latest night and the one before it."""
        self.full_clean()
        nights = counted_nights(self.project)
        after = self.value("after") or nights[0]
        before = self.value("before") or nights.filter(date__lt=after).first()
        return (min(before, after), max(before, after)) if before and before != after else None
