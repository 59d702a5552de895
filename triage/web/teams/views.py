"""The list of teams, and one team's form."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from triage.decisions.owners import Teams, count_covered
from triage.decisions.teams.plans import (
    KINDS,
    MOST_PATTERNS,
    Pattern,
    TeamPlan,
    checked_pattern,
    people_of,
    save_plan,
    teams_by_name,
)
from triage.figures.nights import series_so_far
from triage.lib.forms import as_form_error
from triage.lib.wording import counted, some_of
from triage.models import Project, Role, Team
from triage.models.projects import MAX_NAME_LENGTH, checked_name
from triage.models.teams import MAX_LABEL_LENGTH
from triage.web.access import project_view
from triage.web.confirming import ask_to_confirm
from triage.web.filters import paged

PAGE_SIZE = 50


class TeamForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    label = forms.RegexField(
        r"^[^,]*$",
        label="Tracker label",
        max_length=MAX_LABEL_LENGTH,
        required=False,
        strip=True,
        help_text="Tickets for its failures are filed with it.",
        error_messages={"invalid": "A label has no comma."},
    )
    patterns = forms.CharField(
        label="Its tests",
        required=False,
        widget=forms.Textarea({"rows": 7, "class": "source", "placeholder": "tpu\ncompute | TestAccDisk*"}),
        help_text="One a line: a suite, or a suite, a | and a test's name. * stands for any text.",
    )
    takes_the_rest = forms.BooleanField(label="It owns the tests that no other team owns", required=False)
    categories = forms.MultipleChoiceField(
        label="Failures that are its own in any suite",
        choices=KINDS,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    members: forms.Field = forms.ModelMultipleChoiceField(
        None, required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: Any, team: Team) -> None:
        initial = {name: getattr(team, name) for name in ("name", "label", "takes_the_rest", "categories")}
        if team.pk:
            lines = (
                f"{each.suite} | {each.name}" if each.name else each.suite for each in team.patterns.all()
            )
            initial |= {"members": team.members.all(), "patterns": "\n".join(lines)}
        super().__init__(data, initial=initial)
        self.team = team
        self.fields["members"].queryset = people_of(team.project)  # type: ignore[attr-defined]

    @as_form_error()
    def clean_name(self) -> str:
        name = checked_name(self.cleaned_data["name"], "team")
        if teams_by_name(self.team.project).get(name.casefold(), self.team) != self.team:
            raise forms.ValidationError("Another team has this name.")
        return name

    @as_form_error()
    def clean_patterns(self) -> list[Pattern]:
        lines = [
            line.partition("|") for line in self.cleaned_data["patterns"].splitlines() if line.strip("| ")
        ]
        if len(lines) > MOST_PATTERNS:
            raise forms.ValidationError(f"A team has at most {MOST_PATTERNS:,} patterns.")
        return [checked_pattern(suite.strip(), name.strip()) for suite, _, name in lines]


@project_view(Role.MAINTAINER)
def teams(request: HttpRequest, project: Project) -> HttpResponse:
    rows = paged(request, project.teams.prefetch_related("members", "patterns", "destinations"), PAGE_SIZE)
    owned = Teams(project).test_ids
    rates = Counter(series_so_far(project).values_list("test", flat=True))  # one for each variant
    context = {
        "rows": rows,
        "teams": [
            (
                team,
                len(owned[team.pk]),
                sum(rates[test_id] for test_id in owned[team.pk]),
                [KINDS.get(name) for name in team.categories],
            )
            for team in rows
        ],
        "unowned": project.tests.filter(merged_into=None).count() - len(set().union(*owned.values())),
    }
    return render(request, "triage/teams/teams.html", context)


@project_view(Role.MAINTAINER)
def edit_team(request: HttpRequest, project: Project, pk: int | None = None) -> HttpResponse:
    team = Team(project=project) if pk is None else get_object_or_404(project.teams, pk=pk)
    form = TeamForm(request.POST or None, team)
    if form.is_bound:
        with project.locked():  # so that a double click finds the name taken
            if form.is_valid():
                team.name = form.cleaned_data["name"]
                save_plan(team, TeamPlan(**form.cleaned_data))
    if not form.is_valid():
        return render(request, "triage/teams/team.html", {"section": "teams", "form": form, "team": team})
    messages.success(request, f"Saved {team}.")
    if idle := [
        each.covered for each, count in count_covered(project, list(team.patterns.all())) if not count
    ]:
        messages.warning(request, f"No test matches {some_of(idle)}.")
    return redirect("teams", project.slug)


@project_view(Role.MAINTAINER)
def remove_team(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    team = project.teams.filter(pk=pk).first()
    if team is None:
        return redirect("teams", project.slug)
    attached = [
        counted(count, words)
        for count, words in (
            (team.destinations.count(), "alert destination"),
            (team.subscriptions.count(), "subscription"),
        )
        if count
    ]
    if team.destinations.exists() and project.role_of(request.user) != Role.ADMIN:
        messages.error(request, f"{team} has an alert destination, so only an admin can remove it.")
    elif "confirmed" in request.POST:
        team.delete()
        messages.success(request, f"Removed {team}.")
    else:
        consequences = [
            "Its tests and tickets stay.",
            *([f"Also removed: {some_of(attached)}."] * bool(attached)),
        ]
        return ask_to_confirm(
            request,
            f"Remove the team {team}?",
            button="Remove team",
            back=project.url("team", pk),
            consequences=consequences,
            section="teams",
        )
    return redirect("teams", project.slug)
