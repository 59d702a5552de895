from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.models import Night, Project
from triage.stats.rates import Rate


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    projects = list(Project.objects.visible_to(request.user))
    if not projects and not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    rates = {project.pk: Rate() for project in projects}
    for night in Night.objects.filter(project__in=projects, date=F("project__latest_night")):
        rates[night.project_id] += night.rate
    return render(request, "triage/home.html", {"projects": [(each, rates[each.pk]) for each in projects]})
