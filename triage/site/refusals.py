import sys
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import DisallowedHost, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.views import defaults

from triage.site.storage import DISK_FULL, means_disk_full

UNKNOWN_HOST = (
    "Flake Triage does not answer to this name.\n"
    "Set TRIAGE_URL to the address that people open, or add the name to ALLOWED_HOSTS, and restart it.\n"
)
TOO_MANY_FILES = (
    f"An upload may have at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files, so nothing was stored. "
    "Put them in one zip or tar archive."
)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return HttpResponseBadRequest(UNKNOWN_HOST, content_type="text/plain; charset=utf-8")
    if isinstance(exception, TooManyFilesSent):
        return HttpResponseBadRequest(TOO_MANY_FILES, content_type="text/plain; charset=utf-8")
    return defaults.bad_request(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if not means_disk_full(sys.exception()):
        return defaults.server_error(request)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": DISK_FULL}, status=HTTPStatus.INSUFFICIENT_STORAGE)
    return HttpResponse(DISK_FULL, "text/plain; charset=utf-8", HTTPStatus.INSUFFICIENT_STORAGE)
