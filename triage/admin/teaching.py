"""Corrections, rules, merges and splits can be read and undone here. They are made on a project's pages."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from triage.models import Correction, Merge, ProjectRule, Split
from triage.teaching.undoing import undo
from triage.tickets.admin.access import ProjectScopedAdmin, ReadOnlyAdmin


@admin.register(Correction, Merge, ProjectRule, Split)
class OverrideAdmin(ProjectScopedAdmin, ReadOnlyAdmin):
    list_display = ["__str__", "project", "created_by", "created_at", "undone_at"]
    actions = ["undo_selected"]

    @admin.action(description="Undo the selected ones", permissions=["undo"])
    def undo_selected(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for override in queryset:
            undo(override, request.user)
        self.message_user(request, "Undone. The failures are being labelled again in the background.")

    def has_undo_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser
