"""Tickets on other pages. They need the page's `project`."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.db.models import Count, Max, prefetch_related_objects
from django.utils.html import format_html
from django.utils.safestring import SafeString

from triage.models import Project, Signature, Test
from triage.tickets.coverage import links_about, load_verifications
from triage.tickets.models import Link, Ticket

register = template.Library()

TONES = {"failed_again": "bad", "skipped": "warn", "verifying": "accent", "passing": "good", "fixed": "good"}
MOST_SIGNATURES = 12


@register.filter
def tone(status: str) -> str:
    return TONES.get(status, "")


@register.filter
def ticket_status(ticket: Ticket) -> SafeString:
    return format_html('<span class="badge {}">{}</span>', tone(ticket.status), ticket.status_label)


@register.inclusion_tag("tickets/parts/chips.html", takes_context=True)
def ticket_chips(context: template.Context, tickets: Iterable[Ticket]) -> dict[str, Any]:
    """Makes no query."""
    return {"project": context["project"], "tickets": tickets}


@register.inclusion_tag("tickets/parts/panel.html", takes_context=True)
def ticket_panel(
    context: template.Context, project: Project, signature: Signature | None = None, test: Test | None = None
) -> dict[str, Any]:
    """A card with the tickets of a signature, a test or a signature within a test, and a form to link one."""
    links = links_about(project, signature, test)
    prefetch_related_objects(links, "signature", "test")
    by_ticket: dict[Ticket, list[Link]] = {}
    for link in links:
        by_ticket.setdefault(link.ticket, []).append(link)
    load_verifications(list(by_ticket))
    return {
        "project": project,
        "signature": signature,
        "test": test,
        "tickets": by_ticket.items(),
        "signatures": _signatures(test) if test and not signature else [],
        "can_edit": context.get("can_edit"),
        "next": context["request"].get_full_path(),
    }


def _signatures(test: Test) -> list[Any]:
    """The signatures of a test, the latest first."""
    signatures = (
        test.failures.so_far()
        .values("signature", "signature__title")
        .annotate(last=Max("night"), count=Count("pk"))
    )
    return list(signatures.order_by("-last", "-count")[:MOST_SIGNATURES])
