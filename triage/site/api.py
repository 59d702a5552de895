"""The HTTP API: triage's routes and ingest's upload, under one OpenAPI page."""

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.exceptions import TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger

from ingest.checks.api import router as checking
from ingest.uploads.api import router as uploading
from triage.api.deciding import router as deciding
from triage.api.inbox import router as inbox
from triage.api.reading import router as reading
from triage.api.search import router as searching
from triage.api.skipping import router as skipping
from triage.lib.errors import BadInput
from triage.site.refusals import TOO_MANY_FILES


class LocalSwagger(Swagger):
    """Ninja would load the page's scripts from another host, as it is not an installed app."""

    template_cdn = str(settings.NINJA_FOLDER / "templates" / Swagger.template)


api = NinjaAPI(
    title="Flake Triage API",
    version="1",
    description="`project` is a project's name, or its part of the site's addresses.",
    urls_namespace="api",
    docs=LocalSwagger(settings={"validatorUrl": None}),  # the default is a service on another host
    docs_decorator=login_required,
)
api.add_router("", reading)
api.add_router("", inbox)
api.add_router("", skipping)
api.add_router("", deciding)
api.add_router("", searching)
api.add_router("", uploading)
api.add_router("", checking)


@api.exception_handler(BadInput)
def refuse(request: HttpRequest, error: BadInput) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=400)


@api.exception_handler(TooManyFilesSent)
def refuse_many_files(request: HttpRequest, error: TooManyFilesSent) -> HttpResponse:
    return refuse(request, BadInput(TOO_MANY_FILES))


urls = api.urls
for route in urls[0]:
    # Each route decides for itself, and answers 401 where a page would redirect to sign-in.
    vars(route.callback).update(login_required=False)
