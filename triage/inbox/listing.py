"""The inbox's rows as plain values, for the `inbox` command and the API."""

from typing import Any

from triage.figures.outages import OutageStatus
from triage.inbox.groups import Group
from triage.inbox.rows import InboxRow

INBOX_COLUMNS = ("group", "title", "signature", "category", "tests", "since", "reason", "tickets", "changed")
# For rows whose heading says it all on the page.
PLAIN_REASONS = {
    Group.OUTAGE: "Many tests that had been passing failed at once",
    Group.TOGETHER: "More of the suite's passing tests began to fail at once than chance explains",
    Group.NEW: "First seen lately",
    Group.ONGOING: "No worse than before, and not covered by a ticket",
    Group.HANDLED: "Covered by a ticket",
}


def listed(row: InboxRow) -> dict[str, Any]:
    return {
        "group": row.placement.group.value,
        "title": row.title,
        "signature": row.signature.key,
        "category": row.signature.category,
        "tests": [{"suite": each.suite, "test": each.name} for each in row.tests],
        "since": row.first_night,
        "reason": row.placement.reason or _plain_reason(row),
        "tickets": [ticket.reference for ticket in row.ticket_status.tickets],
        "changed": [change._asdict() for change in row.changes],
    }


def _plain_reason(row: InboxRow) -> str:
    if (state := row.outage_state) and state.status != OutageStatus.GOING_ON:
        return state.sentence
    return "Snoozed" if row.is_snoozed else PLAIN_REASONS[row.placement.group]
