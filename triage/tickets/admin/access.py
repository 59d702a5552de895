"""Every list of the admin holds only the projects in which its reader has a role."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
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


class ProjectScoped(admin.ModelAdmin):
    project_path = "project"
    role = Role.MAINTAINER

    def in_projects(self, projects: QuerySet[Project]) -> Q:
        return Q(**{f"{self.project_path}__in": projects})

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(self.in_projects(projects_of(request, self.role)))

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [(self.project_path, ProjectFilter), *self.list_filter]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is Project:
            kwargs["queryset"] = projects_of(request, self.role)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)


class ProjectScopedAdmin(ProjectScoped, NoAddingAdmin):
    pass


class ReadOnlyAdmin(NoAddingAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
