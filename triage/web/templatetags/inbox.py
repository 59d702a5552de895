from collections.abc import Sequence
from datetime import date
from typing import Any

from django import template
from django.utils.safestring import SafeString

from triage.decisions.owners import maintainers_of
from triage.decisions.signatures import SNOOZE_CHOICES, decisions_of
from triage.figures.window import WINDOW_NIGHTS
from triage.inbox.overview import read_inbox
from triage.inbox.rows import InboxRow
from triage.lib.wording import counted
from triage.models import Signature
from triage.web.templatetags.triage import sparkline

LISTED_TESTS = 25

register = template.Library()


@register.inclusion_tag("triage/parts/decisions.html", takes_context=True)
def decision_panel(context: template.Context, signature: Signature) -> dict[str, Any]:
    """A card with a signature's snooze, assignee and notes, and the forms that change them."""
    project = context["project"]
    subject = signature.merged_into_id or signature.pk
    decisions, woken = decisions_of(project, [subject])[subject], None
    if decisions.snooze:
        rows = (row for row in read_inbox(project).to_decide if not row.cluster)
        woken = next((row.placement for row in rows if row.signature.pk == subject), None)
    return {name: context.get(name) for name in ("project", "request", "can_edit")} | {
        "signature_id": subject,
        "decisions": decisions,
        "woken": woken,
        "maintainers": maintainers_of(project),
        "snooze_choices": SNOOZE_CHOICES,
    }


@register.filter
def age(first: date, latest: date) -> str:
    """How long before the latest night something began."""
    days = (latest - first).days
    if days < 1:
        return "Just began"
    for unit, length, from_days in (("year", 365, 730), ("month", 30, 60), ("week", 7, 14)):
        if days >= from_days:
            return counted(days // length, unit)
    return counted(days, "day")


@register.simple_tag(takes_context=True)
def action_controls(context: template.RequestContext, correctable: bool = True) -> SafeString:
    with context.push(correctable=correctable):
        return template.Engine.get_default().get_template("triage/inbox/controls.html").render(context)


@register.simple_tag(takes_context=True)
def listed_tests(context: template.RequestContext, row: InboxRow) -> dict[str, Any]:
    """A row's first tests, or all if the address asks. Each has its first bad night, if that is news."""
    whole = context.request.GET.get("tests") == row.key
    since = {} if row.cluster else {each.test_id: each.streak.began for each in row.newly_failing}
    tests = row.tests if whole else row.tests[:LISTED_TESTS]
    return {
        "whole": whole,
        "tests": [(each, since.get(each.test_id or 0)) for each in tests],
        "several_suites": len(row.suites) > 1,
    }


@register.simple_tag
def trend(counts: Sequence[int | None], category: str, night: str = "night") -> SafeString:
    label = f"{counted(sum(filter(None, counts)), 'failure')} in the last {counted(len(counts), night)}"
    # Padded, so that the latest night is always at the right.
    return sparkline([None] * (WINDOW_NIGHTS - len(counts)) + list(counts), category, label)
