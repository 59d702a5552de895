from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.figures.nights import latest_rates
from triage.models import Project


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    projects = list(Project.objects.visible_to(request.user))
    if not projects and not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path())
    rates = latest_rates(projects)
    return render(request, "triage/home.html", {"projects": [(each, rates[each.pk]) for each in projects]})
