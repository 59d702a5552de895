from django.contrib import messages
from django.http import HttpRequest

from triage.models import Project
from triage.teaching.relabelling import catch_up


def report_change(request: HttpRequest, project: Project, what: str) -> None:
    """Says what was done, and whether the figures show it yet."""
    pending = (
        "" if catch_up(project) else " It reaches many nights, so they are being updated in the background."
    )
    messages.success(request, what + pending)
