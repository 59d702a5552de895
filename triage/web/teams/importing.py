"""Teams from a CODEOWNERS or CSV file, with a preview."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from triage.decisions.owners import count_covered_together
from triage.decisions.teams.codeowners import read_codeowners
from triage.decisions.teams.plans import KINDS, Plans, TeamPlan, save_plans, teams_by_name
from triage.decisions.teams.spreadsheet import header_of, read_spreadsheet
from triage.lib.forms import as_form_error
from triage.lib.wording import counted
from triage.models import Project, Role, Team, TeamPattern
from triage.web.access import project_view

MOST_BYTES = 1_000_000
TOO_LARGE = "A file of teams may have at most 1 MB."


class ImportForm(forms.Form):
    file = forms.FileField(label="CODEOWNERS or CSV file", required=False)
    text = forms.CharField(
        label="Or paste it",
        required=False,
        strip=False,
        max_length=MOST_BYTES,
        error_messages={"max_length": TOO_LARGE},
        widget=forms.Textarea({"rows": 7, "class": "source", "spellcheck": "false"}),
    )

    def __init__(self, request: HttpRequest, project: Project) -> None:
        super().__init__(request.POST or None, request.FILES or None)
        self._project = project

    def clean_file(self) -> str:
        if not (file := self.cleaned_data["file"]):
            return ""
        if file.size > MOST_BYTES:
            raise forms.ValidationError(TOO_LARGE)
        try:
            return str(file.read().decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise forms.ValidationError("The text is not UTF-8. Save it as “CSV UTF-8”.") from None

    @as_form_error()
    def clean(self) -> None:
        if self.errors:
            return
        self.text_read = text = self.cleaned_data["file"] or self.cleaned_data["text"]
        if not text.strip():
            raise forms.ValidationError("Choose a file, or paste its text.")
        header = header_of(text)
        self.plans = (
            read_spreadsheet(self._project, text, header) if header else read_codeowners(self._project, text)
        )


@project_view(Role.MAINTAINER)
def import_teams(request: HttpRequest, project: Project) -> HttpResponse:
    form = ImportForm(request, project)
    context: dict[str, Any] = {"section": "teams", "form": form}
    if form.is_valid():
        plans = form.plans
        if not request.user.is_superuser and any(plan.destination for plan in plans.teams.values()):
            plans.notes.append("Destinations are left out: only an admin of the whole site can name them.")
            for plan in plans.teams.values():
                plan.destination = ""
        if "confirmed" in request.POST:
            _save(plans)
            messages.success(request, f"Imported {counted(len(plans.teams), 'team')}.")
            return redirect("teams", project.slug)
        context |= {
            "preview": list(_preview(plans)),
            "notes": list(dict.fromkeys(plans.notes)),
            "previewed": True,
        }
    return render(request, "triage/teams/import.html", context)


def _save(plans: Plans) -> None:
    project, wanted = plans.project, list(plans.teams.values())
    with project.locked():
        for plan, team in zip(wanted, save_plans(project, wanted), strict=True):
            if plan.destination and not team.destinations.filter(url_env=plan.destination).exists():
                is_taken = project.destinations.filter(name=team.name).exclude(team=team).exists()
                name = f"{team.name[:80]} (team {team.pk})" if is_taken else team.name
                project.destinations.update_or_create(
                    name=name, team=team, defaults={"url_env": plan.destination}
                )


def _preview(plans: Plans) -> Iterator[dict[str, Any]]:
    known, wanted = teams_by_name(plans.project), plans.teams
    patterns = {
        key: [TeamPattern(suite=suite, name=name) for suite, name in dict.fromkeys(plan.patterns or ())]
        for key, plan in wanted.items()
    }
    counts = count_covered_together(plans.project, patterns)
    for key, plan in wanted.items():
        team: Team | None = known.get(key)
        had = set(team.patterns.values_list("suite", "name")) if team and plan.patterns is not None else set()
        members = set(team.members.all()) if team and plan.members is not None else set()
        yield {
            "plan": plan,
            "is_new": team is None,
            "patterns": patterns[key],
            "tests": counts[key],
            "kinds": [KINDS[name] for name in plan.categories or ()],
            "lost_patterns": len(had - set(plan.patterns or ())),
            "lost_parts": _lost_parts(team, plan) if team else [],
            "lost_members": sorted(map(str, members - set(plan.members or ()))),
        }


def _lost_parts(team: Team, plan: TeamPlan) -> list[str]:
    kept = team.categories if plan.categories is None else plan.categories
    return [
        *(KINDS.get(name, name) for name in team.categories if name not in kept),
        *[f"the label {team.label}"] * bool(team.label and plan.label == ""),
        *["the tests with no other team"] * (team.takes_the_rest and plan.takes_the_rest is False),
    ]
