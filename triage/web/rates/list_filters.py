"""What the address asks of the flakiest tests, the switched-off ones and the skip list."""

from fractions import Fraction

from django import forms
from django.http import QueryDict

from triage.figures.recent_rates import WINDOWS
from triage.figures.rhythm import project_rhythm
from triage.figures.window import WINDOW_NIGHTS
from triage.inbox.skipping import SKIPPED_VERDICTS
from triage.models import Project, Variant
from triage.web.filters import AddressFilters

LEAST_PERCENTS = (0, 5, 10, 20, 30, 50)
# Skipping a test that fails less often than this loses more than it saves.
USUAL_LEAST_PERCENT = 20


class ScopeFilters(AddressFilters):
    def __init__(self, query: QueryDict, project: Project, **usual: object) -> None:
        super().__init__(usual | {name: value for name, value in query.items() if value})
        suites = project.tests.exclude(suite="").order_by("suite").values_list("suite", "suite").distinct()
        self.fields["suite"] = forms.ChoiceField(required=False, choices=[("", "All"), *suites])
        self.fields["variant"] = forms.ModelChoiceField(
            project.variants.all(), required=False, empty_label="Any"
        )
        if project.variants.count() < 2:
            self.fields["variant"].widget = forms.HiddenInput()
        self.order_fields(["suite", "variant"])
        self.full_clean()

    @property
    def scope(self) -> tuple[Variant | None, str]:
        return self.value("variant"), self.value("suite") or ""


class WindowFilters(ScopeFilters):
    nights = forms.TypedChoiceField(
        label="In the last", coerce=int, choices=[(each, each) for each in WINDOWS]
    )

    def __init__(self, query: QueryDict, project: Project, **usual: object) -> None:
        super().__init__(query, project, nights=WINDOW_NIGHTS, **usual)
        variant = self.value("variant")
        self.rhythm = project_rhythm(project, **{"variant": variant} if variant else {})
        self.fields["nights"].choices = [(each, self.rhythm.counted(each)) for each in WINDOWS]  # type: ignore[attr-defined]

    @property
    def night_count(self) -> int:
        return int(self.value("nights") or WINDOW_NIGHTS)

    @property
    def window(self) -> str:
        """Such as "28 nights", or "28 weeks"."""
        return self.rhythm.counted(self.night_count)


class SkipFilters(WindowFilters):
    verdict = forms.ChoiceField(
        required=False,
        choices=[("", "Broken and flaky"), *((name, f"Only {name}") for name in SKIPPED_VERDICTS)],
    )
    min_rate = forms.TypedChoiceField(
        label="Flaky tests' rate",
        coerce=int,
        choices=[(each, f"{each}% or more" if each else "Any") for each in LEAST_PERCENTS],
    )
    field_order = ["verdict", "min_rate", "nights"]

    def __init__(self, query: QueryDict, project: Project) -> None:
        super().__init__(query, project, min_rate=USUAL_LEAST_PERCENT)

    @property
    def least_percent(self) -> int:
        return int(self.cleaned_data.get("min_rate", USUAL_LEAST_PERCENT))

    @property
    def least_rate(self) -> Fraction:
        return Fraction(self.least_percent, 100)
