from operator import attrgetter
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from triage.lib.forms import as_form_error
from triage.models import Project
from triage.tickets import linking
from triage.tickets.admin.access import ProjectScopedAdmin, ReadOnlyAdmin, projects_of
from triage.tickets.catalogue import homes_of
from triage.tickets.models import Link, Suggestion
from triage.tickets.references import EXAMPLES, parse_reference

TARGET_SEARCH = ["ticket__reference", "ticket__title", "test__name", "signature__title", "signature__key"]
LINK_FIELDS = ["ticket", "signature", "test", "note", "created_by", "created_at", "removed_by", "removed_at"]


class NewLinkForm(forms.ModelForm):
    reference = forms.CharField(label="Ticket", help_text=f"Give {EXAMPLES}.")

    class Meta:
        model = Link
        fields = ("reference", "signature", "test")

    def clean(self) -> None:
        data = self.cleaned_data
        projects = {each.project for each in (data.get("signature"), data.get("test")) if each}
        if len(projects) > 1:
            raise forms.ValidationError("Choose a signature and a test from the same project.")
        if projects and "reference" in data:  # with neither, the model says what is missing
            self.project = projects.pop()
            with as_form_error("reference"):
                parse_reference(data["reference"], homes_of(self.project))


@admin.register(Link)
class LinkAdmin(ProjectScopedAdmin, ReadOnlyAdmin):
    """Links are never edited or deleted, as they are the record of who decided what."""

    project_path = "ticket__project"
    form = NewLinkForm
    list_display = ["ticket", "signature", "test", "created_by", "created_at", "removed_at"]
    list_select_related = ["ticket", "signature", "test", "created_by"]
    list_filter = [("removed_at", admin.EmptyFieldListFilter), "ticket__state", "signature__category"]
    search_fields = TARGET_SEARCH
    autocomplete_fields = ["signature", "test"]
    actions = ["unlink", "link_again"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("tickets.add_link")

    def get_fields(self, request: HttpRequest, obj: Link | None = None) -> list[Any]:
        return LINK_FIELDS if obj else list(NewLinkForm.Meta.fields)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        allowed = db_field.related_model.objects.filter(project__in=projects_of(request))
        field = super().formfield_for_foreignkey(db_field, request, queryset=allowed, **kwargs)
        field.label_from_instance = attrgetter("picker_name")
        return field

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Link:
        form.save(commit=False)
        data = form.cleaned_data
        return linking.link_ticket(
            form.project, data["reference"], signature=data["signature"], test=data["test"], user=request.user
        )

    @admin.action(description="Unlink the selected links", permissions=["add"])
    def unlink(self, request: HttpRequest, links: QuerySet[Link]) -> None:
        live = list(links.filter(removed_at=None))
        for link in live:
            linking.unlink(link, user=request.user)
        messages.success(request, f"Unlinked {len(live)}.")

    @admin.action(description="Link the selected links again", permissions=["add"])
    def link_again(self, request: HttpRequest, links: QuerySet[Link]) -> None:
        restored = [linking.restore(link, user=request.user) for link in links.exclude(removed_at=None)]
        messages.success(request, f"Linked {len(restored)} again.")


@admin.register(Suggestion)
class SuggestionAdmin(ProjectScopedAdmin):
    project_path = "ticket__project"
    list_display = ["ticket", "signature", "test", "reason", "exact", "dismissed"]
    list_select_related = ["ticket", "signature", "test"]
    list_filter = ["dismissed", "exact"]
    search_fields = TARGET_SEARCH
    readonly_fields = ["ticket", "signature", "test", "reason", "exact"]
    actions = ["accept", "dismiss"]

    @admin.action(description="Accept the selected suggestions", permissions=["change"])
    def accept(self, request: HttpRequest, suggestions: QuerySet[Suggestion]) -> None:
        links = []
        for project in list(Project.objects.filter(pk__in=suggestions.values("ticket__project"))):
            links += linking.accept(project, suggestions.filter(ticket__project=project), user=request.user)
        messages.success(request, f"Accepted {len(links)}.")

    @admin.action(description="Dismiss the selected suggestions", permissions=["change"])
    def dismiss(self, request: HttpRequest, suggestions: QuerySet[Suggestion]) -> None:
        messages.success(request, f"Dismissed {suggestions.update(dismissed=True)}.")
