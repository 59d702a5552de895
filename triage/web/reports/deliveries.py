"""For a project's admins: who gets reports, what was sent and what failed."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from triage.models import Project, Role
from triage.reports.models import Mail
from triage.web.access import project_view
from triage.web.filters import paged
from triage.web.reports.frame import show

PAGE_SIZE = 30


@project_view(Role.ADMIN)
def deliveries(request: HttpRequest, project: Project) -> HttpResponse:
    mails = project.mails.select_related("report").defer("report__html", "report__text")
    troubled = mails.filter(state__in=[Mail.State.FAILED, Mail.State.WAITING]).exclude(error="")
    only_troubled = request.GET.get("show") == "problems"
    listed = project.subscriptions.filter(Q(user=None) | Q(next_due_at__isnull=False))
    subscriptions = listed.select_related("user").prefetch_related("user__memberships")
    return show(
        request,
        "deliveries",
        subscriptions=sorted(subscriptions, key=lambda each: (bool(each.user), str(each))),
        problem_count=troubled.count(),
        only_troubled=only_troubled,
        rows=paged(request, troubled if only_troubled else mails, PAGE_SIZE),
    )


@project_view(Role.ADMIN)
@require_POST
def try_again(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    mail = get_object_or_404(project.mails, pk=pk, scheduled=True)
    mail.try_again()
    messages.success(request, f"The mail to {mail.address} is queued again.")
    return redirect("reports:deliveries", project.slug)
