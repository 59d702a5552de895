from django.contrib import admin
from django.urls import include, path

from triage.site import api

admin.site.site_header = admin.site.site_title = "Flake Triage admin"

urlpatterns = [
    path("", include("triage.web.urls")),
    path("", include("ingest.sources.urls")),
    path("", include("ingest.uploads.urls")),
    path("api/v1/", api.urls),
    path("accounts/", include("triage.accounts.urls")),
    path("p/<slug:slug>/tickets/", include("triage.tickets.urls")),
    path("admin/", admin.site.urls),
]
