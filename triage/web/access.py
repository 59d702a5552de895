"""Who may open a page. Every route that is not marked here needs sign-in."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase

from triage.data.catching_up import for_a_page
from triage.models import Project, Role

View = Callable[..., HttpResponseBase]

READING_METHODS = ("GET", "HEAD", "OPTIONS")


def project_view(role: Role = Role.VIEWER, *, to_change: Role = Role.MAINTAINER) -> Callable[[View], View]:
    """Turns the route's `slug` into the view's second argument, for visitors who have `role` there.

    Requests that change something also need sign-in and the role `to_change`.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            reading = request.method in READING_METHODS
            needed = role if reading else max(role, to_change)
            project = Project.objects.filter(slug=slug).first()
            held = project.role_of(request.user) if project else None
            if not request.user.is_authenticated and not (reading and held and held >= needed):
                return redirect_to_login(request.get_full_path())
            if project is None or held is None:
                raise Http404  # a private project's name is private too
            vars(request).update(project=project, role=held)
            if held < needed:
                raise PermissionDenied(f"This needs the {needed.label.lower()} role in {project}.")
            return view(request, for_a_page(project), **kwargs)

        vars(guarded).update(role_to_read=role, role_to_change=max(role, to_change))
        return login_not_required(guarded)

    return decorate


def site_admin_view(view: View) -> View:
    """For what reaches beyond one project, such as naming a server to contact."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_superuser:
            raise PermissionDenied("This needs an admin of the whole site.")
        return view(request, *args, **kwargs)

    vars(guarded).update(site_admins_only=True)
    return guarded
