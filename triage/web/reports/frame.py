"""What the report pages share."""

from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.models import Project
from triage.reports.backend import mail_folder
from triage.reports.models import Report, Subscription


def show(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    shared = {"section": "reports:index", "mail_folder": mail_folder(), "tab": template}
    return render(request, f"reports/{template}.html", shared | context)


def own_subscription(request: HttpRequest, project: Project) -> Subscription | None:
    """Ended or not."""
    return project.subscriptions.filter(user=request.user.pk).first() if request.user.pk else None


def active_subscription(request: HttpRequest, project: Project) -> Subscription | None:
    subscription = own_subscription(request, project)
    return subscription if subscription and subscription.next_due_at else None


def readable_reports(request: HttpRequest, project: Project) -> QuerySet[Report]:
    """One about somebody's own tests is for them alone."""
    return project.reports.filter(Q(owner=None) | Q(owner=request.user.pk))
