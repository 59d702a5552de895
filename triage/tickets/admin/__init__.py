from triage.tickets.admin import links, targets, tickets, trackers

__all__ = ["links", "targets", "tickets", "trackers"]
