"""What the address asks for. A value that cannot be read is reported, and otherwise ignored."""

from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.http import HttpRequest


class AddressFilters(forms.Form):
    """Call `full_clean` before `value`. triage/parts/problems.html shows the problems."""

    def value(self, name: str) -> Any:
        return self.cleaned_data.get(name)

    @property
    def problems(self) -> list[str]:
        return [f"{self[name].label}: {errors[0]}" for name, errors in self.errors.items()]


def paged(request: HttpRequest, rows: Any, size: int) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))
