"""The address that monitoring polls."""

import logging

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from triage.lib.heartbeats import PROCESSES, silence_of
from triage.models import Project
from triage.site.storage import trouble_with_storage

logger = logging.getLogger(__name__)

PARTS = ("database", *PROCESSES, "storage")


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest, part: str | None = None) -> JsonResponse:
    if part and part not in PARTS:
        raise Http404
    troubles = {each: _trouble_with(each) for each in ([part] if part else PARTS)}
    states = {each: trouble or "ok" for each, trouble in troubles.items()}
    healthy = not any(troubles.values())
    return JsonResponse({"healthy": healthy, **states}, status=200 if healthy else 503)


def _trouble_with(part: str) -> str | None:
    if part in PROCESSES:
        return silence_of(part)
    if part == "storage":
        return trouble_with_storage()
    try:
        Project.objects.exists()
    except Error as error:
        logger.warning("The database cannot be used: %s", error)  # it names hosts, and the answer is public
        return "unreachable"
    return None
