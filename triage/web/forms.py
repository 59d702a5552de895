from collections.abc import Iterable

from django.forms.renderers import TemplatesSetting
from django.utils.html import format_html_join
from django.utils.safestring import SafeString


class FormRenderer(TemplatesSetting):
    """Gives every `{{ form }}` and `{{ field.as_field_group }}` the site's markup."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def option_tags(pairs: Iterable[tuple[str, str]], chosen: str | None) -> SafeString:
    return format_html_join(
        "",
        '<option value="{}"{}>{}</option>',
        ((value, " selected" if value == chosen else "", label) for value, label in pairs),
    )
