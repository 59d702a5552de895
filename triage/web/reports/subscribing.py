"""One's own subscription, past reports, and mailing lists."""

from contextlib import suppress

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from triage.decisions.owners import owned_by
from triage.models import Project, Role
from triage.reports.models import Subscription
from triage.web.access import project_view
from triage.web.filters import paged
from triage.web.reports.forms import SubscriptionForm
from triage.web.reports.frame import active_subscription, own_subscription, readable_reports, show

PAGE_SIZE = 15


@project_view(to_change=Role.VIEWER)
def index(request: HttpRequest, project: Project) -> HttpResponse:
    form = None
    if isinstance(request.user, User):
        form = _form(request, own_subscription(request, project) or _new(project, request.user))
        if _subscribed(request, form):
            return redirect("reports:index", project.slug)
    mails = project.mails.exclude(sent_at=None)
    of_lists = mails.filter(subscription__isnull=False, subscription__user=None)
    own = mails.filter(
        Q(subscription__user=request.user.pk or 0) | Q(address=getattr(request.user, "email", "") or "-")
    )
    shows_lists = request.GET.get("of") == "lists"
    sent = readable_reports(request, project).filter(
        pk__in=(of_lists if shows_lists else own).values("report")
    )
    return show(
        request,
        "index",
        form=form,
        subscription=active_subscription(request, project),
        shows_lists=shows_lists,
        has_lists=of_lists.exists(),
        owns_tests=owned_by(project, request.user).exists(),
        rows=paged(request, sent.defer("html", "text"), PAGE_SIZE),
    )


@project_view(to_change=Role.VIEWER)
@require_POST
def stop(request: HttpRequest, project: Project) -> HttpResponse:
    if subscription := own_subscription(request, project):
        subscription.end()
    messages.success(request, "You are unsubscribed.")
    return redirect("reports:index", project.slug)


@project_view(Role.ADMIN)
def mailing_list(request: HttpRequest, project: Project, pk: int | None = None) -> HttpResponse:
    subscription = _new(project, None) if pk is None else _list(project, pk)
    form = _form(request, subscription)
    if _subscribed(request, form):
        return redirect("reports:deliveries", project.slug)
    return show(request, "mailing_list", form=form, subscription=subscription)


@project_view(Role.ADMIN)
@require_POST
def remove_list(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    subscription = _list(project, pk)
    subscription.delete()
    messages.success(request, f"{subscription} gets no more reports.")
    return redirect("reports:deliveries", project.slug)


def _list(project: Project, pk: int) -> Subscription:
    return get_object_or_404(project.subscriptions, pk=pk, user=None)


def _new(project: Project, user: User | None) -> Subscription:
    return Subscription(project=project, user=user, time_zone=project.time_zone)


def _form(request: HttpRequest, subscription: Subscription) -> SubscriptionForm:
    return SubscriptionForm(request.POST if request.method == "POST" else None, subscription)


def _subscribed(request: HttpRequest, form: SubscriptionForm) -> bool:
    if not form.is_valid():
        return False
    with suppress(IntegrityError), transaction.atomic():  # a double click has already made it
        form.subscribe()
    messages.success(request, f"Reports go to {form.instance.address} on {form.instance.when}.")
    return True
