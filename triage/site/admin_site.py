"""The Django admin, which maintainers enter by their role."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest

from triage.accounts.backends import may_enter_admin


class Picker(AutocompleteJsonView):
    def serialize_result(self, obj: Any, to_field_name: str) -> dict[str, str]:
        return {"id": str(getattr(obj, to_field_name)), "text": getattr(obj, "picker_name", str(obj))}


class Site(admin.AdminSite):
    site_header = site_title = "Flake Triage admin"
    login_form = AuthenticationForm  # the admin's own refuses all but staff

    def has_permission(self, request: HttpRequest) -> bool:
        return may_enter_admin(request.user)

    def autocomplete_view(self, request: HttpRequest) -> Any:
        return Picker.as_view(admin_site=self)(request)
