"""Filters for showing a failure."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from triage.classify.quoting import without_margins
from triage.models import Result
from triage.models.teaching import BY_CORRECTION, BY_PROJECT_RULE
from triage.reported.outcomes import Outcome
from triage.web.evidence import split_at

register = template.Library()


@register.filter
def highlight(text: str, evidence: str) -> SafeString:
    """Marks the first place where the text has the evidence."""
    before, found, after = split_at(text, evidence)
    if not found:
        return format_html("{}", text)
    return format_html("{}<mark>{}</mark>{}", before, found, after)


@register.filter
def unwrapped(evidence: str) -> str:
    return " ".join(without_margins(evidence))


@register.filter
def decided_by(rule: str) -> str:
    """A few words on what gave a failure its category. Its own page says more."""
    if rule.startswith(BY_CORRECTION):
        return "Corrected by hand"
    if rule.startswith(BY_PROJECT_RULE):
        return "By a project rule"
    return f"Rule: {rule}" if rule else ""


@register.filter
def passed_on_retry(result: Result | None) -> bool:
    return result is not None and result.outcome == Outcome.PASSED_ON_RETRY
