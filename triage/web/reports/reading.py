"""Previews, tests and kept reports."""

from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from triage.figures.weeks import Week, last_seven_days
from triage.models import Project, Role
from triage.reports.delivery import send_now
from triage.reports.models import Mail
from triage.reports.rendering import build_report
from triage.reports.scope import Scope
from triage.web.access import project_view
from triage.web.reports.forms import WeekForm
from triage.web.reports.frame import active_subscription, readable_reports, show

MOST_TESTS_AN_HOUR = 10


@project_view()
def preview(request: HttpRequest, project: Project) -> HttpResponse:
    """As the visitor would get it."""
    week, problem = _chosen_week(project, request.GET)
    subscription = active_subscription(request, project)
    latest = project.latest_night
    return show(
        request,
        "preview",
        report=build_report(subscription.scope if subscription else Scope(project), week),
        week=week,
        problem=problem,
        form=WeekForm(initial={"week": week.last}),
        has_later=week.last < project.night_of(timezone.now()) - timedelta(1),
        latest_night=latest if latest and latest < week.first else None,
    )


@project_view(to_change=Role.VIEWER)
@require_POST
def send_test(request: HttpRequest, project: Project) -> HttpResponse:
    """Only ever to the visitor's own address."""
    week, problem = _chosen_week(project, request.POST)
    address = getattr(request.user, "email", "")
    recent = Mail.objects.filter(scheduled=False, created_at__gt=timezone.now() - timedelta(hours=1))
    if problem or not address:
        messages.error(request, problem or "Your account has no e-mail address. Subscribe to give it one.")
    elif recent.filter(address=address).count() >= MOST_TESTS_AN_HOUR:
        messages.error(request, f"You can send {MOST_TESTS_AN_HOUR} tests an hour. Try again later.")
    else:
        _tell(request, send_now(project, address, week, active_subscription(request, project)))
    return redirect(project.url("reports:preview", week=week.last.isoformat()))


@project_view()
def kept_report(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    return show(request, "report", report=get_object_or_404(readable_reports(request, project), pk=pk))


def _chosen_week(project: Project, parameters: QueryDict) -> tuple[Week, str]:
    """With what was wrong, if the parameter had to be ignored."""
    form = WeekForm(parameters)
    last = form.cleaned_data["week"] if form.is_valid() else None
    week = Week(last) if last else last_seven_days(project, timezone.now())
    return week, " ".join(map(str, form["week"].errors))


def _tell(request: HttpRequest, mail: Mail) -> None:
    if mail.state == Mail.State.SENT:
        messages.success(request, f"A test was sent to {mail.address}.")
    elif mail.state == Mail.State.WRITTEN:
        messages.success(request, f"A test for {mail.address} was written as an .eml file.")
    else:
        messages.error(request, f"The test was not sent. {mail.error}")
