from typing import Any

from django.contrib import admin
from django.forms import ModelForm
from django.http import HttpRequest

from triage.models import Membership, Project, Variant
from triage.record.runs import recut_nights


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

    def save_model(self, request: HttpRequest, obj: Project, form: ModelForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if {"time_zone", "cutover_hour"} & set(form.changed_data):
            recut_nights(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        # The default lists every row that would go, and there may be millions.
        return [f"{project}, with all its results and decisions" for project in objs], {}, set(), []
