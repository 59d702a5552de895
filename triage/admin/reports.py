from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from triage.models import Role
from triage.reports.models import Mail, Subscription
from triage.tickets.admin.access import ProjectScopedAdmin


@admin.register(Subscription)
class SubscriptionAdmin(ProjectScopedAdmin):
    role = Role.ADMIN
    list_display = ["__str__", "project", "when", "next_due_at", "obstacle"]
    list_select_related = ["project", "user"]
    search_fields = ["list_address", "user__email", "user__username"]
    fields = [
        "project",
        "user",
        "list_address",
        "suites",
        "only_owned",
        "team",
        "weekday",
        "hour",
        "time_zone",
    ]
    readonly_fields = ["project", "user", "list_address", "suites", "only_owned", "team"]

    def save_model(self, request: HttpRequest, obj: Subscription, form: Any, change: bool) -> None:
        if obj.next_due_at:
            obj.start()
        else:
            obj.save()


@admin.register(Mail)
class MailAdmin(ProjectScopedAdmin):
    role = Role.ADMIN
    list_display = ["address", "project", "last_night", "state", "attempts", "sent_at", "error"]
    list_filter = ["state"]
    list_select_related = ["project"]
    search_fields = ["address"]
    readonly_fields = [field.name for field in Mail._meta.fields]
    actions = ["try_again"]

    @admin.action(description="Try the failed ones again", permissions=["change"])
    def try_again(self, request: HttpRequest, mails: QuerySet[Mail]) -> None:
        for mail in mails:
            mail.try_again()
