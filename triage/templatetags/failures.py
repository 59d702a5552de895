"""Filters for showing a failure."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from triage.evidence import split_at
from triage.models import Result
from triage.outcomes import Outcome

register = template.Library()


@register.filter
def highlight(text: str, evidence: str) -> SafeString:
    """Marks the first place where the text has the evidence."""
    before, found, after = split_at(text, evidence)
    if not found:
        return format_html("{}", text)
    return format_html("{}<mark>{}</mark>{}", before, found, after)


@register.filter
def passed_on_retry(result: Result | None) -> bool:
    return result is not None and result.outcome == Outcome.PASSED_ON_RETRY
