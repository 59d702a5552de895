"""One module for each kind of tracker. Each implements `contract.Client`, without Django."""

from triage.tickets.trackers.contract import Client, RemoteTicket, State

__all__ = ["Client", "RemoteTicket", "State"]
