"""Tests and signatures, to search and to link tickets to. CI and the classifier own their contents."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from triage.models import Signature, Test
from triage.tickets.admin.access import ProjectScopedAdmin
from triage.tickets.admin.actions import link_a_ticket


class TargetAdmin(ProjectScopedAdmin):
    actions = [link_a_ticket]
    list_select_related = ["project"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class TestAdmin(TargetAdmin):
    list_display = ["name", "suite", "project"]
    list_filter = ["series__verdict"]
    search_fields = ["name", "suite"]
    ordering = ["suite", "name"]


class SignatureAdmin(TargetAdmin):
    list_display = ["title", "category", "failure_count", "last_seen", "project"]
    list_filter = ["category"]
    search_fields = ["title", "key"]
    ordering = ["-failure_count"]


for model, model_admin in ((Test, TestAdmin), (Signature, SignatureAdmin)):
    if admin.site.is_registered(model):
        registered = type(admin.site.get_model_admin(model))
        registered.actions = [*(registered.actions or ()), link_a_ticket]
    else:
        admin.site.register(model, model_admin)
