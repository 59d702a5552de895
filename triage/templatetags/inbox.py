from typing import Any

from django import template

from triage.inbox.decisions import SNOOZE_CHOICES, decisions_of
from triage.inbox.owners import maintainers_of
from triage.models import Signature

register = template.Library()


@register.inclusion_tag("triage/parts/decisions.html", takes_context=True)
def decision_panel(context: template.Context, signature: Signature) -> dict[str, Any]:
    """A card with a signature's snooze, assignee and notes, and the forms that change them."""
    project = context["project"]
    subject = signature.merged_into_id or signature.pk
    return {name: context.get(name) for name in ("project", "request", "can_edit")} | {
        "signature_id": subject,
        "decisions": decisions_of(project, [subject])[subject],
        "maintainers": maintainers_of(project),
        "snooze_choices": SNOOZE_CHOICES,
    }
