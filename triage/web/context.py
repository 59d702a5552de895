from typing import Any

from django.http import HttpRequest

from triage.figures.nights import future_runs
from triage.models import Role
from triage.web.navigation import sections_for


def page_frame(request: HttpRequest) -> dict[str, Any]:
    """What every page of a project has: the project, the side bar and what the visitor may do."""
    if "project" not in vars(request):
        return {}
    project, role = vars(request)["project"], vars(request)["role"]
    return {
        "project": project,
        "navigation": sections_for(role),
        "can_edit": role >= Role.MAINTAINER,
        "can_admin": role >= Role.ADMIN,
        "figures_pending": project.nights.stale().exists,
        "future_runs": future_runs(project).order_by("night", "pk"),
    }
