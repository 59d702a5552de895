"""Signatures and lessons can be read here. They change on the project's pages, which relabel the failures."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from triage.models import Correction, Merge, ProjectRule, Signature, Split
from triage.teaching.undoing import undo


class ReadOnlyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Signature)
class SignatureAdmin(ReadOnlyAdmin):
    list_display = ["title", "key", "project", "category", "failure_count", "last_seen"]
    list_filter = ["project", "category"]
    search_fields = ["title", "key"]
    ordering = ["-failure_count", "pk"]


@admin.register(Correction, Merge, ProjectRule, Split)
class LessonAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "project", "created_by", "created_at", "undone_at"]
    list_filter = ["project"]
    actions = ["undo_selected"]

    @admin.action(description="Undo the selected ones", permissions=["undo"])
    def undo_selected(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for lesson in queryset:
            undo(lesson, request.user)
        self.message_user(request, "Undone. The failures are being labelled again in the background.")

    def has_undo_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser
