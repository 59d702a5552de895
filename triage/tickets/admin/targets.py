"""The admin's lists of tests and signatures, from which tickets are linked."""

from django.contrib import admin

from triage.models import Signature, Test
from triage.tickets.admin.access import ProjectScopedAdmin, ReadOnlyAdmin
from triage.tickets.admin.actions import link_a_ticket


@admin.register(Signature)
class SignatureAdmin(ProjectScopedAdmin, ReadOnlyAdmin):
    list_display = ["title", "key", "project", "category", "failure_count", "last_seen"]
    list_filter = ["category"]
    search_fields = ["title", "key"]
    ordering = ["-failure_count", "pk"]
    actions = [link_a_ticket]


@admin.register(Test)
class LinkingTestAdmin(ProjectScopedAdmin, ReadOnlyAdmin):
    list_display = ["name", "suite", "project"]
    list_filter = ["series__verdict"]
    search_fields = ["name", "suite"]
    ordering = ["suite", "name"]
    actions = [link_a_ticket]
