from django.contrib import admin
from django.urls import include, path

from triage.site import api
from triage.site.health import health

admin.autodiscover()
handler400 = "triage.site.refusals.bad_request"
handler500 = "triage.site.refusals.server_error"

urlpatterns = [
    path("", include("triage.web.urls")),
    path("", include("ingest.sources.urls")),
    path("", include("ingest.uploads.urls")),
    path("", include("ingest.checks.urls")),
    path("api/v1/", api.urls),
    path("", include("triage.accounts.urls")),
    path("health/", health, name="health"),
    path("health/<slug:part>/", health, name="health"),
    path("p/<slug:slug>/tickets/", include("triage.web.tickets.urls")),
    path("", include("triage.web.reports.urls")),
    path("admin/", admin.site.urls),
]
