"""The admin's lists of tests and signatures, from which tickets are linked."""

from django.contrib import admin

from triage.admin.teaching import ReadOnlyAdmin, SignatureAdmin
from triage.models import Signature, Test
from triage.tickets.admin.access import ProjectScopedAdmin
from triage.tickets.admin.actions import link_a_ticket

admin.site.unregister(Signature)


@admin.register(Signature)
class LinkingSignatureAdmin(ProjectScopedAdmin, SignatureAdmin):
    list_filter = ["category"]
    actions = [link_a_ticket]


@admin.register(Test)
class LinkingTestAdmin(ProjectScopedAdmin, ReadOnlyAdmin):
    list_display = ["name", "suite", "project"]
    list_filter = ["series__verdict"]
    search_fields = ["name", "suite"]
    ordering = ["suite", "name"]
    actions = [link_a_ticket]
