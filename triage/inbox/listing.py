"""The inbox's rows as plain values, for the `inbox` command and the API."""

from typing import Any

from triage.inbox.rows import InboxRow

INBOX_COLUMNS = ("group", "title", "signature", "category", "tests", "since", "reason", "tickets", "changed")


def listed(row: InboxRow) -> dict[str, Any]:
    return {
        "group": row.placement.group.value,
        "title": row.title,
        "signature": row.signature.key,
        "category": row.signature.category,
        "tests": [{"suite": each.suite, "test": each.name} for each in row.tests],
        "since": row.first_night,
        "reason": row.placement.reason,
        "tickets": [ticket.reference for ticket in row.ticket_status.tickets],
        "changed": [],
    }
