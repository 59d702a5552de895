from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from triage.models import Role
from triage.tickets.admin.access import ProjectScopedAdmin
from triage.tickets.catalogue import save_tracker
from triage.tickets.models import Tracker


@admin.register(Tracker)
class TrackerAdmin(ProjectScopedAdmin):
    role = Role.ADMIN
    list_display = ["url", "project", "kind", "keeps_comment", "files_broken", "synced_at", "error"]
    list_filter = ["kind"]
    search_fields = ["url"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def get_readonly_fields(self, request: HttpRequest, obj: Tracker | None = None) -> list[str]:
        if obj is None:
            return []
        return [
            "project",
            *(() if request.user.is_superuser else Tracker.SITE_ADMIN_FIELDS),
            "synced_at",
            "error",
        ]

    def save_model(self, request: HttpRequest, obj: Tracker, form: Any, change: bool) -> None:
        save_tracker(obj)
