from triage.tickets.models.filings import Filing
from triage.tickets.models.tickets import Link, Suggestion, Ticket, Transition, Verification
from triage.tickets.models.trackers import TicketSettings, Tracker

__all__ = [
    "Filing",
    "Link",
    "Suggestion",
    "Ticket",
    "TicketSettings",
    "Tracker",
    "Transition",
    "Verification",
]
