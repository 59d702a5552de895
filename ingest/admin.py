from django.contrib import admin
from django.forms import ModelForm
from django.http import HttpRequest

from ingest.models import Source
from triage.tickets.admin.access import ProjectScopedAdmin


@admin.register(Source)
class SourceAdmin(ProjectScopedAdmin):
    """Sources are added on the connect page, which tries them out first."""

    list_display = ["url", "project", "variant", "kind", "paused", "polled_at"]
    list_filter = ["kind", "paused"]
    readonly_fields = ["project", "variant", "kind", "url", "polled_at", "error", "error_at"]

    def has_change_permission(self, request: HttpRequest, obj: Source | None = None) -> bool:
        return request.user.is_superuser  # the form chooses which secret is sent to the server

    def save_model(self, request: HttpRequest, obj: Source, form: ModelForm, change: bool) -> None:
        from ingest.sources.saving import apply_changes  # it imports requests, which slows every start

        obj.save(update_fields=form.changed_data)
        apply_changes(obj)
