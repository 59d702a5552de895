"""What the address asks for. A value that cannot be read is reported, and otherwise ignored."""

from collections.abc import Callable, Sequence
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from triage.figures.remembered import Value, remembered
from triage.models import Project, Team


class AddressFilters(forms.Form):
    """Call `full_clean` before `value`. triage/parts/problems.html shows the problems."""

    teams: Sequence[Team] = ()

    def value(self, name: str) -> Any:
        return self.cleaned_data.get(name)

    @property
    def problems(self) -> list[str]:
        return [f"{self[name].label}: {errors[0]}" for name, errors in self.errors.items()]

    def offer_teams(self, project: Project) -> None:
        """triage/parts/team_select.html shows the choice."""
        self.teams = list(project.teams.all())
        self.fields["team"] = forms.TypedChoiceField(
            choices=[(team.pk, team.name) for team in self.teams],
            coerce=int,
            required=False,
            error_messages={"invalid_choice": "There is no such team."},
        )

    @property
    def chosen_team(self) -> Team | None:
        return next((team for team in self.teams if team.pk == self.value("team")), None)


def remembered_unless_filtered(
    request: HttpRequest, project: Project, name: object, read: Callable[[], Value]
) -> Value:
    """A filter may go by owners or teams, which change without the project's lock."""
    return read() if request.GET.keys() - {"page"} else remembered(project, (name, project.tonight), read)


def paged(request: HttpRequest, rows: Any, size: int) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))
