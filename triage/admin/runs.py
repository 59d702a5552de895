from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from triage.models import Run
from triage.record.removal import remove_runs
from triage.tickets.admin.access import ProjectScopedAdmin


@admin.register(Run)
class RunAdmin(ProjectScopedAdmin):
    """What CI reported cannot be edited, but a run that was stored by mistake can be deleted."""

    list_display = ["__str__", "project", "variant", "night", "origin"]
    search_fields = ["ci_id", "label", "commit", "variant__name"]
    ordering = ["-pk"]

    def has_change_permission(self, request: HttpRequest, obj: Run | None = None) -> bool:
        return False

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        return [f"{run} of {run.night}, with all its results" for run in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Run) -> None:
        remove_runs([obj])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> None:
        remove_runs(queryset)
