"""What the address asks for. A value that cannot be read is reported, and otherwise ignored."""

from typing import Any

from django import forms


class AddressFilters(forms.Form):
    """Call `full_clean` before `value`. triage/parts/problems.html shows the problems."""

    def value(self, name: str) -> Any:
        return self.cleaned_data.get(name)

    @property
    def problems(self) -> list[str]:
        return [f"{self[name].label}: {errors[0]}" for name, errors in self.errors.items()]
