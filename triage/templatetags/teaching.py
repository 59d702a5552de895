from typing import Any

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from triage.teaching.choices import LABEL_CHOICES, cause_name, label_name

register = template.Library()
register.filter(cause_name)


@register.filter
def label(labelled: Any) -> str:
    """The category and cause of a failure, signature, correction or rule, in words."""
    return label_name(labelled.category, labelled.cause)


@register.simple_tag
def label_options(labelled: Any = None) -> SafeString:
    """The options of a `label` select, with the present label of a failure or signature chosen."""
    present = f"{labelled.category}:{labelled.cause}" if labelled and labelled.category != "unknown" else ""
    return format_html_join(
        "",
        '<option value="{}"{}>{}</option>',
        (
            (value, " selected" if value == present else "", name)
            for value, name in [("", "Choose…"), *LABEL_CHOICES]
        ),
    )
