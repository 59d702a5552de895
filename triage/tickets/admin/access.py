"""Staff need a role in a project as well as Django's permission, just as on the site's own pages."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from triage.models import Project, Role


def projects_of(request: HttpRequest, role: Role = Role.MAINTAINER) -> QuerySet[Project]:
    if request.user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(memberships__user=request.user.pk, memberships__role__gte=role)


class ProjectFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[Any]:
        return list(projects_of(request).values_list("pk", "name"))


class NoAddingAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


class ProjectScopedAdmin(NoAddingAdmin):
    project_path = "project"
    role = Role.MAINTAINER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        allowed = {f"{self.project_path}__in": projects_of(request, self.role)}
        return super().get_queryset(request).filter(**allowed)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [(self.project_path, ProjectFilter), *self.list_filter]


class ReadOnlyAdmin(NoAddingAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
