from django.contrib import admin
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "Flake Triage admin"

urlpatterns = [
    path("", include("triage.web.urls")),
    path("accounts/", include("triage.accounts.urls")),
    path("admin/", admin.site.urls),
]
