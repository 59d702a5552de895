"""Tags and filters for signatures and their labels."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from triage.classify.categories import cause_name, label_name
from triage.lib.wording import counted, day
from triage.models import Project
from triage.teaching.choices import LABEL_CHOICES
from triage.web.forms import option_tags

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
    return option_tags([("", "Choose…"), *LABEL_CHOICES], present)


@register.filter
def marks(nights: Iterable[tuple[date, str, str]]) -> SafeString:
    """Takes each night with its class and its words. A template loop over hundreds is too slow."""
    rows = ((look, day(night), says) for night, look, says in nights)
    return format_html_join("", '<i class="mark {}" title="{}: {}"></i>', rows)


@register.filter
def before_latest(night: date, project: Project) -> str:
    days = ((project.latest_night or night) - night).days
    return f"{counted(days, 'day')} before the latest night" if days else "the latest night"
