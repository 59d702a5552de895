"""The page on which admins try out and add project rules."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from triage.derive.labels.patterns import LONGEST_PATTERN, Matcher
from triage.lib.errors import BadInput
from triage.models import Project, ProjectRule, Role
from triage.record.text import digest_of
from triage.teaching.choices import LABEL_CHOICES, parse_label
from triage.teaching.rules import add_rule, preview_rule
from triage.web.access import project_view
from triage.web.signatures.feedback import report_change
from triage.web.signatures.history import MOST_ENTRIES, entries


class RuleForm(forms.Form):
    kind = forms.ChoiceField(
        label="When a message",
        choices=[
            (ProjectRule.Kind.TEXT, "contains the text"),
            (ProjectRule.Kind.PATTERN, "matches the pattern"),
        ],
    )
    pattern = forms.CharField(
        label="Text or pattern",
        max_length=LONGEST_PATTERN,
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
    )
    label = forms.ChoiceField(label="Label it", choices=[("", "Choose…"), *LABEL_CHOICES])

    def clean_pattern(self) -> str:
        pattern: str = self.cleaned_data["pattern"]
        try:
            Matcher(self.cleaned_data.get("kind", ProjectRule.Kind.TEXT), pattern)
        except BadInput as error:
            raise forms.ValidationError(str(error)) from error
        return pattern


@project_view(Role.MAINTAINER, to_change=Role.ADMIN)
def rules(request: HttpRequest, project: Project) -> HttpResponse:
    form = RuleForm(request.POST or None, initial={"pattern": request.GET.get("text", "")[:LONGEST_PATTERN]})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        kind, pattern, label = (form.cleaned_data[name] for name in ("kind", "pattern", "label"))
        category, cause = parse_label(label)
        rule = ProjectRule(project=project, kind=kind, pattern=pattern, category=category, cause=cause)
        # The save button names what was previewed, so a rule that was edited since is previewed again.
        previewed = digest_of(kind, pattern, label)
        if request.POST.get("save") == previewed:
            add_rule(rule, request.user)
            report_change(request, project, f"Added the rule “{rule}”.")
            return redirect("rules", project.slug)
        context |= {
            "draft": rule,
            "preview": preview_rule(rule),
            "previewed": previewed,
            "edited": "save" in request.POST,
        }
    context["overrides"] = entries(project, {ProjectRule: Q(undone_at=None)}, MOST_ENTRIES)
    return render(request, "triage/signatures/rules.html", context)
