from django.contrib import admin
from django.db.models import Q, QuerySet

from triage.models import Assignment, Note, Owner, Project, Snooze
from triage.tickets.admin.access import ProjectScoped, ProjectScopedAdmin


class DecisionAdmin(ProjectScopedAdmin):
    """They are made in the inbox, beside the row."""

    project_path = "signature__project"
    list_select_related = ["signature", "cluster", "created_by"]
    readonly_fields = ["signature", "cluster", "created_by", "created_at"]
    search_fields = ["signature__title", "signature__key", "cluster__title"]

    def in_projects(self, projects: QuerySet[Project]) -> Q:
        return Q(signature__project__in=projects) | Q(cluster__project__in=projects)


@admin.register(Snooze)
class SnoozeAdmin(DecisionAdmin):
    list_display = ["signature", "cluster", "until", "created_by", "created_at"]


@admin.register(Assignment)
class AssignmentAdmin(DecisionAdmin):
    list_display = ["signature", "cluster", "user", "created_by", "created_at"]
    list_select_related = [*DecisionAdmin.list_select_related, "user"]


@admin.register(Note)
class NoteAdmin(DecisionAdmin):
    list_display = ["signature", "cluster", "text", "created_by", "created_at"]
    search_fields = [*DecisionAdmin.search_fields, "text"]


@admin.register(Owner)
class OwnerAdmin(ProjectScoped):
    list_display = ["user", "suite", "name", "project"]
    search_fields = ["user__username", "suite", "name"]
