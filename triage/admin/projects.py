from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest

from triage.models import Membership, Project, Role, Variant
from triage.record.runs import recut_nights
from triage.tickets.admin.access import projects_of


class MembershipInline(admin.TabularInline):
    model = Membership
    extra = 0


class VariantInline(admin.TabularInline):
    model = Variant
    extra = 0
    can_delete = False


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin):
    list_display = ["name", "time_zone", "cutover_hour", "public", "latest_night"]
    search_fields = ["name"]
    inlines = [MembershipInline, VariantInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        return super().get_queryset(request).filter(pk__in=projects_of(request, Role.ADMIN))

    def save_model(self, request: HttpRequest, obj: Project, form: ModelForm, change: bool) -> None:
        # Only what was edited: a derive may have changed the other fields since they were read.
        obj.save(update_fields=form.changed_data if change else None)
        if {"time_zone", "cutover_hour"} & set(form.changed_data):
            recut_nights(obj)

    def save_formset(self, request: HttpRequest, form: ModelForm, formset: Any, change: bool) -> None:
        if formset.model is Variant and formset.has_changed():
            form.instance.lock()  # an import may have staged a variant of the same name
        super().save_formset(request, form, formset, change)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        # The default lists every row that would go, and there may be millions.
        return [f"{project}, with all its results and decisions" for project in objs], {}, set(), []
